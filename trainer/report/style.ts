/** The report's style sheet. Every colour is a variable, so that charts follow the dark theme too. */
import type { Grade } from "../scoring/summary.ts";

/** Worst first. Their colours differ in lightness as well as hue, and never stand without their names. */
export const GRADES: readonly Grade[] = ["missed", "false alarm", "late", "early", "on time", "heeded", "quiet"];

export function classOf(grade: Grade): string {
  return grade.replace(" ", "-");
}

export const STYLE_SHEET = `
:root { color-scheme: light dark; --paper: #fff; --panel: #f4f6f9; --ink: #1c2430; --muted: #5b6675; --faint: #dfe3e9;
  --accent: #1f63b5; --alarm: #c4321f; --good: #17805f; --amber: #e08a1e; --caution: #fff6e0 }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #12161c; --panel: #1b212a; --ink: #e4e8ee; --muted: #9aa5b4; --faint: #2e3744; --accent: #6aa9f4;
    --alarm: #ff7563; --good: #3fbf95; --caution: #332a14 }
}
.missed, .alarm { --colour: var(--alarm) } .false-alarm { --colour: #c2439a } .late { --colour: var(--amber) }
.early { --colour: #7c9fd4 } .on-time, .normal { --colour: var(--good) } .heeded { --colour: #5fae95 }
.quiet, .blind { --colour: #8d96a4 } .estimate { --colour: var(--accent) } .reading, .truth { --colour: var(--ink) }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 36px clamp(12px, 3vw, 24px) 80px; max-width: 968px; background: var(--paper);
  color: var(--ink); font: 15px/1.55 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { font-size: 28px; line-height: 1.25; margin: 6px 0 10px; letter-spacing: -0.01em }
h2 { font-size: 20px; margin: 52px 0 8px; padding-top: 18px; border-top: 1px solid var(--faint); break-after: avoid }
h3 { font-size: 15px; margin: 24px 0 6px; break-after: avoid }
p, ul { margin: 8px 0 } ul { padding-left: 20px } li { margin: 3px 0 }
a { color: var(--accent); text-decoration: none } a:hover { text-decoration: underline }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 18px; font-size: 14px }
figure { margin: 16px 0 }
.note { color: var(--muted); font-size: 14px }
.verdict { font-size: 17px; font-weight: 600 }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin: 22px 0 }
.tile { background: var(--panel); border-radius: 8px; padding: 12px 16px; color: var(--muted); font-size: 13px }
.tile b { display: block; color: var(--ink); font-size: 28px; line-height: 1.3; font-variant-numeric: tabular-nums }
.tile i { display: block; margin-top: 8px; padding-top: 6px; border-top: 1px solid var(--faint); font-style: normal }
.caution { background: var(--caution); border-left: 4px solid var(--amber); padding: 6px 16px; margin: 16px 0 }
.key { display: flex; flex-wrap: wrap; gap: 2px 18px; color: var(--muted); font-size: 13px }
.swatch { display: inline-block; width: 10px; height: 10px; border-radius: 2px; margin-right: 6px; background: var(--colour) }
.scroll { overflow-x: auto }
table { border-collapse: collapse; width: 100%; margin: 12px 0; font-variant-numeric: tabular-nums; overflow-wrap: break-word }
th, td { padding: 7px 0 7px clamp(6px, 1.5vw, 16px); text-align: right; border-bottom: 1px solid var(--faint) }
th:first-child { text-align: left; padding-left: 0; overflow-wrap: anywhere; min-width: 5em }
thead th { color: var(--muted); font-size: 13px; font-weight: 500; vertical-align: bottom } tbody th { font-weight: 600 }
pre { margin: 8px 0; padding: 10px 14px; background: var(--panel); border-radius: 6px; white-space: pre-wrap;
  font: 13px/1.5 ui-monospace, monospace }
summary { cursor: pointer; padding: 6px 0 }
.rule { white-space: pre-wrap }
.roll { columns: 280px; font-size: 14px } .roll li { break-inside: avoid }
.drawings { display: flex; flex-wrap: wrap; gap: 12px; margin: 12px 0 }
.drawings figure { margin: 0; padding: 10px; max-width: 100%; background: #fff; border: 1px solid var(--faint); border-radius: 8px }
.drawings img { display: block; max-width: 100%; margin: auto; zoom: 0.66 }
.life { border-bottom: 1px solid var(--faint); font-size: 14px }
.life summary { display: grid; grid-template-columns: 14px 3fr 2fr 8fr; gap: 10px; align-items: baseline }
.life summary::before { content: "+"; color: var(--muted) } .life[open] summary::before { content: "\\2212" }
.life summary:hover { background: var(--panel) }
.life .told { padding-left: 12px; border-left: 3px solid var(--alarm) }
.life figure { scroll-margin-top: 120px }
.lanes { font-size: 12px; color: var(--muted) }
.lane { margin-top: 8px; break-inside: avoid }
.lane p { display: flex; justify-content: space-between; gap: 12px; margin: 0 }
.lane b { color: var(--ink); font-weight: 500 } .lane p span { flex: none; overflow-wrap: normal }
.lane svg { display: block; width: 100%; background: var(--panel) }
.lane path { fill: none; stroke: var(--colour); vector-effect: non-scaling-stroke; stroke-linejoin: round }
.lane .area { fill: var(--colour); stroke: none } .lane .faint { opacity: 0.2 } .lane .truth { stroke-dasharray: 3 3 }
.lane .estimate { stroke-width: 1.5 }
.axis { position: relative; height: 3em; margin-top: 2px }
.axis span { position: absolute; max-width: 6.5em; line-height: 1.25; overflow-wrap: normal }
@media (max-width: 600px) { .life summary { grid-template-columns: 14px 1fr auto } .life summary .story { grid-column: 2 / -1 } table { font-size: 13px } }
@media print {
  body { padding: 0; font-size: 13px } nav { display: none } .scroll { overflow: visible }
  figure, .life, tr { break-inside: avoid } * { print-color-adjust: exact }
}
`;
