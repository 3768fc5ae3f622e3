import { expect, test } from "vitest";
import { seeded } from "../../../core/random.ts";
import { Sampler } from "../../../trainer/learn/paper/sampler.ts";

const INSTANCE_COUNTS = [2, 3];
const LONGEST = 10;

/** Made-up traces' worth of errors, small enough that no hypothesis takes all the posterior. */
function errorsOf(template, instances) {
  const distinct = [...new Set(instances)];
  return distinct.reduce((errors, instance) => errors + [-0.3, 0.2, 0.05][(instance + template) % 3], 0.1 * template);
}

const keyOf = (template, instances) =>
  `${template}: ${Math.min(instances.length, 5)} of ${[...new Set(instances)].sort()}`;

/** Prior times likelihood, by their definitions, over every list of conjuncts. */
function exactPosterior() {
  const masses = new Map();
  const visit = (template, instances) => {
    const k = instances.length;
    if (k > 0) {
      const prior = (0.4 * 0.6 ** (k - 1)) / INSTANCE_COUNTS[template] ** k / INSTANCE_COUNTS.length;
      const errors = errorsOf(template, instances);
      const key = keyOf(template, instances);
      masses.set(key, (masses.get(key) ?? 0) + prior * 0.01 ** errors * 0.99 ** (10 - errors));
    }
    if (k === LONGEST) return;
    for (let instance = 0; instance < INSTANCE_COUNTS[template]; instance++) visit(template, [...instances, instance]);
  };
  for (const template of INSTANCE_COUNTS.keys()) visit(template, []);
  const total = [...masses.values()].reduce((sum, mass) => sum + mass);
  return new Map([...masses].map(([key, mass]) => [key, mass / total]));
}

test("the chain visits each hypothesis as often as the exact posterior says", () => {
  const steps = 200_000;
  const sampler = new Sampler(INSTANCE_COUNTS, errorsOf, seeded(1));
  const visits = new Map();
  for (let step = 0; step < steps; step++) {
    sampler.step();
    const key = keyOf(sampler.state.template, sampler.state.instances);
    visits.set(key, (visits.get(key) ?? 0) + 1);
  }
  const gaps = [...exactPosterior()].map(([key, share]) => Math.abs(share - (visits.get(key) ?? 0) / steps));
  const totalVariation = gaps.reduce((sum, gap) => sum + gap) / 2;
  expect(totalVariation).toBeLessThan(0.02);
});
