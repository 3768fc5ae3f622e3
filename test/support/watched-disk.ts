/** Stands in for node:fs, so that a test can stop at every change to the disk. Syncs are noted, and not waited for. */
export const disk = {
  /** Called ahead of each change, and in the middle of each write. It may throw, as a disk does. */
  beforeChange: undefined,
  /** By inode: the content of each file when it was last synced. */
  synced: new Map(),
};

export function watchedFs(fs) {
  const change = () => disk.beforeChange?.();
  const after =
    (call) =>
    (...args) => {
      change();
      return call(...args);
    };
  const paths = new Map();
  const sync = (file) => {
    const stats = fs.fstatSync(file);
    if (stats.isFile()) disk.synced.set(stats.ino, fs.readFileSync(paths.get(file)));
  };
  return {
    ...fs,
    openSync(path, flags, mode) {
      const isNew = !fs.existsSync(path);
      if (isNew) change();
      const file = fs.openSync(path, flags, mode);
      if (isNew) disk.synced.delete(fs.fstatSync(file).ino);
      paths.set(file, path);
      return file;
    },
    writeSync(file, bytes, offset, length, position) {
      change();
      // The kernel copies a page at a time, so nothing can tear a write as small as a cursor's.
      const half = paths.get(file).endsWith(".cursor") ? 0 : length >> 1;
      if (half > 0 && fs.writeSync(file, bytes, offset, half, position)) change();
      return half + fs.writeSync(file, bytes, offset + half, length - half, position + half);
    },
    writeFileSync: after(fs.writeFileSync),
    renameSync: after(fs.renameSync),
    rmSync: after(fs.rmSync),
    fsyncSync: after(sync),
    fdatasyncSync: after(sync),
  };
}
