/** Stands in for node:fs, so that a test can stop at every change to the disk. Syncs are noted, and not waited for. */
export const disk = {
  /** Called ahead of each change, and in the middle of each write. It may throw, as a disk does. */
  beforeChange: undefined,
  /** Whether each call takes a turn of the event loop, so that the host gets ahead of its writes. */
  lags: false,
  /** By inode: the content of each file when it was last synced. */
  synced: new Map(),
};

export function watchedFs(fs) {
  const change = () => disk.beforeChange?.();
  const paths = new Map();
  const sync = (file) => {
    const stats = fs.fstatSync(file);
    if (stats.isFile()) disk.synced.set(stats.ino, fs.readFileSync(paths.get(file)));
  };
  const open = (path, flags) => {
    const isNew = !fs.existsSync(path);
    if (isNew) change();
    const file = fs.openSync(path, flags);
    if (isNew) disk.synced.delete(fs.fstatSync(file).ino);
    paths.set(file, path);
    return file;
  };
  const write = (file, bytes, offset, length, position) => {
    change();
    // The kernel copies a page at a time, so nothing can tear a write as small as a cursor's.
    const half = paths.get(file).endsWith(".cursor") ? 0 : length >> 1;
    if (half > 0 && fs.writeSync(file, bytes, offset, half, position)) change();
    return half + fs.writeSync(file, bytes, offset + half, length - half, position + half);
  };
  /** It acts at once, so that a day is the same each time, and calls back as node:fs does. */
  const calledBack =
    (call, before = () => {}) =>
    (...args) => {
      const done = args.pop();
      let result = null;
      try {
        before();
        result = call(...args);
      } catch (error) {
        return done(error);
      }
      if (disk.lags) setImmediate(done, null, result);
      else done(null, result);
    };
  return {
    ...fs,
    open: calledBack(open),
    write: calledBack(write),
    close: calledBack(fs.closeSync),
    mkdir: calledBack(fs.mkdirSync),
    readdir: calledBack(fs.readdirSync),
    rename: calledBack(fs.renameSync, change),
    rm: calledBack(fs.rmSync, change),
    truncate: calledBack(fs.truncateSync, change),
    fsync: calledBack(sync, change),
    fdatasync: calledBack(sync, change),
  };
}
