// A checkbox with its label.

export function Switch(props: { label: string; hint?: string; on: boolean; onChange(on: boolean): void }) {
  return (
    <label class="switch">
      <input type="checkbox" checked={props.on} onChange={() => props.onChange(!props.on)} />
      <span>
        {props.label}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}
