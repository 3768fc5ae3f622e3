/** The sensors of a made-up diesel generator set. The figures are plausible; they come from no real engine. */

export interface Sensor {
  readonly name: string;
  readonly unit: string;
  /** A new engine's reading at part load and at full load. */
  readonly levels: readonly [number, number];
  /** The standard deviation of one reading. */
  readonly noise: number;
  /** How far the reading has moved when the engine is worn out. */
  readonly wear: number;
  readonly decimals: number;
}

/** The most telling come first, so that a fleet with few signals can still be learned. */
const SENSORS: readonly Sensor[] = [
  { name: "load", unit: "%", levels: [45, 85], noise: 1, wear: 0, decimals: 1 },
  { name: "exhaust_temp", unit: "°C", levels: [365, 470], noise: 4, wear: 38, decimals: 1 },
  { name: "oil_pressure", unit: "kPa", levels: [385, 430], noise: 6, wear: -52, decimals: 1 },
  { name: "vibration", unit: "mm/s", levels: [3.1, 4.2], noise: 0.2, wear: 1.7, decimals: 2 },
  { name: "engine_speed", unit: "rpm", levels: [1500, 1800], noise: 4, wear: 0, decimals: 0 },
  { name: "fuel_rate", unit: "L/h", levels: [48, 92], noise: 0.7, wear: 4.5, decimals: 1 },
  { name: "coolant_temp", unit: "°C", levels: [82, 88], noise: 0.8, wear: 4.2, decimals: 1 },
  { name: "boost_pressure", unit: "kPa", levels: [95, 190], noise: 2.2, wear: -13, decimals: 1 },
  { name: "crankcase_pressure", unit: "kPa", levels: [0.4, 0.7], noise: 0.05, wear: 0.36, decimals: 2 },
  { name: "ambient_temp", unit: "°C", levels: [21, 21], noise: 3, wear: 0, decimals: 1 },
  { name: "oil_temp", unit: "°C", levels: [94, 106], noise: 1.1, wear: 5, decimals: 1 },
  { name: "battery_voltage", unit: "V", levels: [27.6, 27.6], noise: 0.1, wear: 0, decimals: 2 },
];

export const USUAL_SENSOR_COUNT = SENSORS.length;

/** Past the usual ones come the cylinders' exhaust temperatures, of which every third shows wear. */
export function sensorsOf(count: number): Sensor[] {
  return Array.from({ length: count }, (_, position) => {
    const cylinder = position - SENSORS.length + 1;
    const wear = cylinder % 3 === 0 ? 30 : 0;
    return (
      SENSORS[position] ?? {
        name: `cylinder_${cylinder}_temp`,
        unit: "°C",
        levels: [390, 505],
        noise: 6,
        wear,
        decimals: 1,
      }
    );
  });
}
