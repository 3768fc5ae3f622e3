/**
 * An index makes up for a dead sensor by scaling the rest. That fails for one that goes its own way, so where such a
 * sensor has a twin, the twin is read in its place.
 */
import { gram } from "../../../core/columns.ts";
import type { Quantity } from "../../logic/syntax/syntax.ts";
import type { Feature } from "../features/features.ts";
import { call, quantity, weightedSum } from "../pool/writing.ts";

/** A twin leaves at most this share of the variance that the index leaves unexplained. */
const TWIN_SHARE = 1 / 6;

/** A feature as an index reads it. */
export interface Addend extends Feature {
  readonly reading: Quantity;
  readonly hasStandIn: boolean;
}

/** `columns` are the features' and `index` is their sum, all centred. */
export function withStandIns(
  features: readonly Feature[],
  columns: readonly Float64Array[],
  index: Float64Array,
): Addend[] {
  const covariances = gram([...columns, index]);
  const variances = covariances.map((row, at) => row[at]);
  return features.map((feature, at) => {
    const unexplained = variances[at] - covariances[at][columns.length] ** 2 / variances[columns.length];
    const [twin] = features
      .map(({ name, signal }, other) => {
        const shared = covariances[at][other];
        return {
          name,
          signal,
          sign: Math.sign(shared),
          apart: variances[at] + variances[other] - 2 * Math.abs(shared),
        };
      })
      .filter(({ signal, apart }) => signal !== feature.signal && apart < TWIN_SHARE * unexplained)
      .sort((first, second) => first.apart - second.apart);
    if (!twin) return { ...feature, reading: quantity(feature.name), hasStandIn: false };
    const standIn = twin.sign > 0 ? twin.name : weightedSum(0, [[-1, twin.name]]);
    return { ...feature, reading: call("otherwise", feature.name, standIn), hasStandIn: true };
  });
}
