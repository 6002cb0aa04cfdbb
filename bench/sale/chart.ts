import { figure } from '../support/report.js';

export interface Bar {
  label: string;
  value: number;
  note: string;
  highlighted: boolean;
}

const WIDTH = 800;
const LEFT = 220;
const LONGEST = 400;
const TOP = 72;
const ROW = 34;

const escape = (text: string) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** A bar chart on its own white ground, so that it reads on light and dark pages. */
export function barChart(title: string, subtitle: string, bars: Bar[]): string {
  const height = TOP + bars.length * ROW + 14;
  const largest = Math.max(...bars.map(({ value }) => value));
  const rows = bars.map(({ label, value, note, highlighted }, index) => {
    const length = Math.max(1, Math.round((value / largest) * LONGEST));
    return `<g transform="translate(${LEFT} ${TOP + index * ROW})"${highlighted ? ' font-weight="700"' : ''}>
    <text x="-12" y="17" text-anchor="end">${escape(label)}</text>
    <rect width="${length}" height="24" rx="2" fill="${highlighted ? '#d1342f' : '#8c959f'}"/>
    <text x="${length + 8}" y="17">${figure(value)}<tspan dx="8" font-size="12" font-weight="400" fill="#59636e">${escape(note)}</tspan></text>
  </g>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="14" fill="#1f2328">
  <title>${escape(title)}</title>
  <rect width="100%" height="100%" rx="8" fill="#fff"/>
  <text x="20" y="30" font-size="17" font-weight="700">${escape(title)}</text>
  <text x="20" y="52" font-size="13" fill="#59636e">${escape(subtitle)}</text>
  ${rows.join('\n  ')}
</svg>
`;
}
