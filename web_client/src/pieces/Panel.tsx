// Anything else worth showing: text, a table, a bar chart, files to save.
import { save } from "../browser/device";
import type { Bar, Panel } from "../protocol/types";
import { Button } from "../ui/Button";
import { classes } from "../ui/words";

export function PanelBox({ panel }: { panel: Panel }) {
  return (
    <div class={classes("panel plate", { leading: panel.leading })}>
      <h3>{panel.title}</h3>
      {panel.text && <p class="prose">{panel.text}</p>}
      {panel.rows && <Grid label={panel.title} columns={panel.columns} rows={panel.rows} />}
      {panel.bars && <Bars bars={panel.bars} />}
      {panel.downloads && (
        <div class="row">
          {panel.downloads.map(({ name, text }) => (
            <Button key={name} icon="download" class="small" onClick={() => save(name, text)}>
              Save {name}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

interface GridProps {
  label: string;
  columns?: readonly string[];
  rows: readonly (readonly string[])[];
}

export function Grid({ label, columns, rows }: GridProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table must scroll by keyboard too
    <section class="grid" tabIndex={0} aria-label={`${label}: table`}>
      <table>
        {columns && (
          <thead>
            <tr>
              {columns.map((column, index) => (column ? <th key={index}>{column}</th> : <td key={index} />))}
            </tr>
          </thead>
        )}
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Bars({ bars }: { bars: readonly Bar[] }) {
  const longest = Math.max(...bars.map((bar) => bar.value)) || 1;
  return (
    <ul class="bars">
      {bars.map((bar, index) => (
        <li key={index}>
          <span>{bar.label}</span>
          <span class="bar">
            <i style={{ width: `${(100 * Math.max(0, bar.value)) / longest}%` }} />
          </span>
          <b>{bar.text ?? bar.value.toLocaleString("en")}</b>
        </li>
      ))}
    </ul>
  );
}
