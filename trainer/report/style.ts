/** The report's colours and style sheet. */
import type { Grade } from "../scoring/summary.ts";

export const INK = "#1c2430";
export const MUTED = "#5b6675";
export const FAINT = "#dfe3e9";
export const ACCENT = "#1f63b5";
export const ALARM = "#c4321f";

/** They differ in lightness as well as hue, and never stand without their names. */
export const GRADE_COLOURS: Record<Grade, string> = {
  missed: ALARM,
  "false alarm": "#a3257a",
  late: "#e08a1e",
  early: "#7c9fd4",
  "on time": "#17805f",
  heeded: "#5fae95",
  quiet: "#aab2be",
};

export const CHART = { width: 920, style: { fontSize: "12px", color: MUTED } } as const;

export const STYLE_SHEET = `
* { box-sizing: border-box }
body { margin: 0 auto; padding: 36px 24px 80px; max-width: 968px; background: #fff; color: ${INK};
  font: 15px/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 28px; line-height: 1.25; margin: 6px 0 10px; letter-spacing: -0.01em }
h2 { font-size: 20px; margin: 52px 0 8px; padding-top: 18px; border-top: 1px solid ${FAINT} }
h3 { font-size: 15px; margin: 24px 0 6px }
p, ul { margin: 8px 0 } ul { padding-left: 20px } li { margin: 3px 0 }
a { color: ${ACCENT}; text-decoration: none } a:hover { text-decoration: underline }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 18px; font-size: 14px }
figure { margin: 16px 0 }
.note { color: ${MUTED}; font-size: 14px }
.scroll { overflow-x: auto }
.scroll > svg.wide { min-width: 700px }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin: 22px 0 }
.tile { background: #f4f6f9; border-radius: 8px; padding: 12px 16px; color: ${MUTED}; font-size: 13px }
.tile b { display: block; color: ${INK}; font-size: 28px; line-height: 1.3; font-variant-numeric: tabular-nums }
.tile i { display: block; margin-top: 8px; padding-top: 6px; border-top: 1px solid ${FAINT}; font-style: normal }
.caution { background: #fff6e0; border-left: 4px solid ${GRADE_COLOURS.late}; padding: 6px 16px; margin: 16px 0 }
.key { display: flex; flex-wrap: wrap; gap: 2px 18px; color: ${MUTED}; font-size: 13px }
.swatch { display: inline-block; width: 10px; height: 10px; border-radius: 2px; margin-right: 6px }
table { border-collapse: collapse; width: 100%; margin: 12px 0; font-variant-numeric: tabular-nums;
  white-space: nowrap }
th, td { padding: 7px 12px; text-align: right; border-bottom: 1px solid ${FAINT} }
th:first-child { text-align: left; padding-left: 0 }
thead th { color: ${MUTED}; font-size: 13px; font-weight: 500 } tbody th { font-weight: 600 }
pre { margin: 0; padding: 10px 14px; background: #f4f6f9; border-radius: 6px; white-space: pre-wrap;
  font: 13px/1.5 ui-monospace, monospace }
summary { cursor: pointer; padding: 6px 0 }
.columns, .pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(300px, 1fr)); gap: 8px 24px }
.pair { align-items: start; padding: 12px 0; border-bottom: 1px solid ${FAINT} }
.pair p { margin: 0; white-space: pre-wrap }
.pair .item { padding-left: 20px; text-indent: -20px; margin-top: 4px }
.drawings { display: flex; flex-wrap: wrap; gap: 12px; margin: 12px 0 }
.drawings figure { margin: 0; padding: 10px; max-width: 100%; border: 1px solid ${FAINT}; border-radius: 8px }
.drawings img { display: block; max-width: 100%; margin: auto; zoom: 0.66 }
.life { border-bottom: 1px solid ${FAINT}; font-size: 14px }
.life summary { display: grid; grid-template-columns: 14px 3fr 2fr 8fr 3fr; gap: 10px; align-items: center }
.life summary::before { content: "+"; color: ${MUTED} } .life[open] summary::before { content: "\\2212" }
.life figure { scroll-margin-top: 64px }
.life summary:hover { background: #f4f6f9 }
.bar { display: flex; height: 8px; margin-left: auto; justify-content: end; background: ${FAINT}; border-radius: 2px }
@media (max-width: 600px) { .life summary { grid-template-columns: 14px 1fr 1fr 2fr } .bar { display: none } }
@media print { nav { display: none } figure, .life, .pair { break-inside: avoid } * { print-color-adjust: exact } }
`;
