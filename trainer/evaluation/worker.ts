/** A worker thread. It loads the learner at once, while the main thread reads the data. */
import { takeOffer } from "./fit.ts";
import "../learn/warmup.ts";

export default takeOffer;
