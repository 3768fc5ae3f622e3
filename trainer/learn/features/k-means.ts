/** k-means for every k at once, with no chance in it: each k adds a centre at the point that is furthest from its own. */

const PASSES = 4;

export interface Clustering {
  readonly count: number;
  /** For each row; -1 where it is not known. */
  readonly groups: Int32Array;
}

/** From 2 clusters to `most`. Each axis has a value for each row. */
export function kMeans(axes: readonly Float32Array[], most: number): Clustering[] {
  const found: Clustering[] = [];
  const groups = new Int32Array(axes[0].length);
  let centres = axes.map(() => [0]);
  for (let count = 1; count <= most; count++) {
    let furthest = -1;
    for (let pass = 0, hasMoved = true; pass < PASSES && hasMoved; pass++) {
      furthest = assign(axes, Float64Array.from(centres.flat()), groups);
      const before = centres;
      centres = axes.map((values) => meansBy({ count, groups }, values));
      hasMoved = centres.some((means, axis) => means.some((mean, group) => mean !== before[axis][group]));
    }
    if (centres[0].some(Number.isNaN)) break;
    if (count > 1) found.push({ count, groups: groups.slice() });
    if (furthest < 0) break;
    for (const [axis, values] of axes.entries()) centres[axis].push(values[furthest]);
  }
  return found;
}

/** Puts each row in the group of its nearest centre, and returns the row that is furthest from one. */
function assign(axes: readonly Float32Array[], centresByAxis: Float64Array, groups: Int32Array): number {
  const count = centresByAxis.length / axes.length;
  const distances = new Float64Array(count);
  let furthest = -1;
  let greatest = Number.EPSILON;
  for (let row = 0; row < groups.length; row++) {
    for (let axis = 0, at = 0; axis < axes.length; axis++) {
      const value = axes[axis][row];
      for (let group = 0; group < count; group++) distances[group] += (value - centresByAxis[at++]) ** 2;
    }
    let least = Number.POSITIVE_INFINITY;
    let nearest = -1;
    for (let group = 0; group < count; group++) {
      if (distances[group] < least) {
        least = distances[group];
        nearest = group;
      }
      distances[group] = 0;
    }
    groups[row] = nearest;
    if (nearest < 0 || least <= greatest) continue;
    furthest = row;
    greatest = least;
  }
  return furthest;
}

/** Of the values that are present in each group. */
export function meansBy({ count, groups }: Clustering, values: Float32Array): number[] {
  const totals = new Float64Array(count);
  const sizes = new Float64Array(count);
  for (let row = 0; row < groups.length; row++) {
    if (groups[row] < 0 || Number.isNaN(values[row])) continue;
    totals[groups[row]] += values[row];
    sizes[groups[row]]++;
  }
  return Array.from(totals, (total, group) => total / sizes[group]);
}
