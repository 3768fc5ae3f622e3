/** Red is only for an engine in alarm. One that cannot be seen is violet and dashed, which also holds on paper. */
export const STYLE = `
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2024; --faint: #5b636e; --line: #d8dbdf;
  --red: #c01c1c; --amber: #8a5a00; --violet: #5a48b8; --green: #1d7340 }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #14171a; --card: #1e2226; --ink: #e8eaed; --faint: #9ba4af; --line: #3a4047;
    --red: #ff8a80; --amber: #f0bb55; --violet: #b5a8ff; --green: #6fcf94 }
}
* { box-sizing: border-box }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 64rem; margin: 0 auto; padding: 0 1rem 2rem;
  background: var(--page); color: var(--ink); overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.1rem; margin: 1.6rem 0 0.4rem }
p, ul { margin: 0.4rem 0 }
small, th, time, #age { color: var(--faint) }
#age { margin: 0; padding: 0.7rem 0 }
.stale #age { position: sticky; top: 0; z-index: 1; margin: 0 -1rem 1rem; padding: 1rem; font-size: 1.2rem;
  font-weight: 700; background: var(--ink); color: var(--page) }
.stale main { filter: grayscale(1); opacity: 0.55 }
.stale .verdict { display: none }
.alarm { --tone: var(--red) }
.cleared, .degraded, .unhealthy { --tone: var(--amber) }
.silent, .blind { --tone: var(--violet) }
.ok, .healthy { --tone: var(--green) }
.verdict, .condition { color: var(--tone); font-weight: 600 }
article { margin: 0.8rem 0; padding: 0.7rem 0.9rem; background: var(--card); border: 1px solid var(--line);
  border-left: 6px solid var(--tone); border-radius: 4px; break-inside: avoid }
article.silent, article.blind { border-color: var(--tone); border-style: dashed }
article header { display: flex; flex-wrap: wrap; gap: 0 0.8rem; align-items: baseline }
article h2 { margin: 0; font-size: 1.2rem }
article .remaining { margin-left: auto; font-weight: 600 }
.trends { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(9.5rem, 45%), 1fr)); gap: 0.6rem 1.2rem }
@media (min-width: 700px) { .trends { grid-template-columns: repeat(4, 1fr) } }
figure { margin: 0.3rem 0 0; display: flex; flex-direction: column; font-size: 0.9rem }
figcaption b { display: block; font-size: 1rem }
svg { width: 100%; height: 3.2rem; overflow: visible; border-bottom: 1px solid var(--line) }
path { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round;
  vector-effect: non-scaling-stroke }
path.expected { stroke: var(--faint); stroke-width: 1; stroke-dasharray: 4 4 }
table { width: 100%; margin: 0.4rem 0 1rem; border-collapse: collapse }
th, td { padding: 0.3rem 0.6rem 0.3rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top;
  min-width: 4.2em }
th { font-size: 0.85rem; font-weight: 500 }
tr { break-inside: avoid }
ol { padding: 0; list-style: none }
ol li { padding: 0.25rem 0; border-bottom: 1px solid var(--line) }
time { margin-right: 0.5rem; font-variant-numeric: tabular-nums }
@media (max-width: 480px) { table { font-size: 0.85rem } th, td { min-width: 3.6em } time { display: block } }
@media print { :root { --page: #fff } h2 { break-after: avoid } }
`;
