/** Channels that make one value out of many: sums, indices, curves, regimes and trees. */
import { railGap, rowBytes, truthOf } from "./block";
import { COORDINATE_BYTES, Field, Leaf, ListField, NodeField, POINT_BYTES, TERM_BYTES } from "./layout";

function itemsEnd(record: u32, itemBytes: u32): u32 {
  return record + ListField.Items + load<u32>(record, ListField.Count) * itemBytes;
}

export function stepAge(record: u32, age: f64, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  let frame = age;
  for (let row = rows; row < end; row += rowBytes()) store<f32>(row + out, f32(++frame));
}

/** The present terms, scaled up to stand for all. With under half of the weight left, that would be a guess. */
function sumOfPresent(record: u32, row: u32): f32 {
  let sum: f32 = 0;
  let allWeight: f32 = 0;
  let presentWeight: f32 = 0;
  for (let term = record + ListField.Items; term < itemsEnd(record, TERM_BYTES); term += TERM_BYTES) {
    const weight = load<f32>(term, 4);
    const value = load<f32>(row + load<u32>(term));
    allWeight += abs(weight);
    if (isNaN(value)) continue;
    sum += weight * value;
    presentWeight += abs(weight);
  }
  return presentWeight < allWeight / 2 ? f32.NaN : (sum * allWeight) / presentWeight;
}

export function stepSum(record: u32, rows: u32, end: u32, isIndex: bool): void {
  const out = load<u32>(record, Field.Out);
  const constant = load<f32>(record, ListField.Constant);
  const termsEnd = itemsEnd(record, TERM_BYTES);
  const stride = rowBytes();
  let row = rows;
  do {
    let sum: f32 = 0;
    for (let term = record + ListField.Items; term < termsEnd; term += TERM_BYTES) {
      sum += load<f32>(term, 4) * load<f32>(row + load<u32>(term));
    }
    if (isIndex && isNaN(sum)) sum = sumOfPresent(record, row);
    store<f32>(row + out, constant + sum);
    row += stride;
  } while (row < end);
}

export function stepCurve(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const input = load<u32>(record, ListField.Extra);
  const first = record + ListField.Items;
  const last = itemsEnd(record, POINT_BYTES) - POINT_BYTES;
  const stride = rowBytes();
  let row = rows;
  do {
    const x = load<f32>(row + input);
    let point = last;
    while (point > first && x < load<f32>(point)) point -= POINT_BYTES;
    const beyond = x - load<f32>(point);
    store<f32>(row + out, load<f32>(point, 4) + (beyond < 0 ? 0 : beyond * load<f32>(point, 8)));
    row += stride;
  } while (row < end);
}

/** The position of the nearest centre, by the inputs that are present. */
export function stepRegime(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const centreBytes = load<u32>(record, ListField.Extra) * COORDINATE_BYTES;
  const centresEnd = itemsEnd(record, centreBytes);
  const stride = rowBytes();
  let row = rows;
  do {
    let nearest = 0;
    let least = i32.MAX_VALUE;
    let anyPresent = false;
    for (let at = record + ListField.Items, position = 0; at < centresEnd; position++) {
      let distance: f32 = 0;
      for (const centreEnd = at + centreBytes; at < centreEnd; at += COORDINATE_BYTES) {
        const offset = (load<f32>(row + load<u32>(at)) - load<f32>(at, 4)) * load<f32>(at, 8);
        if (isNaN(offset)) continue;
        distance += offset * offset;
        anyPresent = true;
      }
      // Floats that are not negative order as their bits do, and integers are chosen without a branch.
      const rank = reinterpret<i32>(distance);
      nearest = select(position, nearest, rank < least);
      least = min(rank, least);
    }
    store<f32>(row + out, anyPresent ? f32(nearest) : f32.NaN);
    row += stride;
  } while (row < end);
}

/** The sum of the leaves that the trees reach. */
export function stepTrees(record: u32, rows: u32, end: u32): void {
  const out = load<u32>(record, Field.Out);
  const roots = record + ListField.Items;
  const rootsEnd = roots + load<u32>(record, ListField.Extra) * NodeField.Size;
  const gap = railGap;
  const stride = rowBytes();
  let row = rows;
  do {
    let sum = load<f32>(record, ListField.Constant);
    for (let root = roots; root < rootsEnd; root += NodeField.Size) {
      let node = root;
      let test = load<i32>(node, NodeField.Test);
      while (test >= 0) {
        node = record + load<u32>(node + 4 * inline.always(truthOf(row, gap, test)), NodeField.Branches);
        test = load<i32>(node, NodeField.Test);
      }
      sum += load<f32>(test === Leaf.Number ? node + NodeField.Branches : row + load<u32>(node, NodeField.Branches));
    }
    store<f32>(row + out, sum);
    row += stride;
  } while (row < end);
}
