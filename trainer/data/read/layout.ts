export type { Layout } from "../../../table/layout.ts";
