// Two ways to pick from options: tiles for a few, and a drop-down list for many.
import { useId } from "preact/hooks";
import type { Option } from "../protocol/types";

interface TilesProps {
  options: readonly Option[];
  picked: readonly string[];
  /** Tiles with one name are one set for the arrow keys. */
  name?: string;
  several?: boolean;
  onPick(id: string): void;
}

export function Tiles({ options, picked, name, several, onPick }: TilesProps) {
  const ownName = useId();
  return (
    <div class="tiles">
      {options.map((option) => (
        <label key={option.id} class="tile">
          <input
            type={several ? "checkbox" : "radio"}
            name={name ?? ownName}
            value={option.id}
            checked={picked.includes(option.id)}
            disabled={!!option.disabled}
            onChange={() => onPick(option.id)}
          />
          <span class="tile-face">
            <b>{option.label}</b>
            {(option.disabled || option.hint) && <small>{option.disabled || option.hint}</small>}
          </span>
        </label>
      ))}
    </div>
  );
}

interface SelectProps {
  label: string;
  options: readonly Option[];
  value: string;
  optional?: boolean;
  onPick(id: string): void;
}

export function Select({ label, options, value, optional, onPick }: SelectProps) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onPick(event.currentTarget.value)}>
      {(optional || !value) && <option value="">{optional ? "None" : `${label}…`}</option>}
      {options.map((option) => (
        <option key={option.id} value={option.id} disabled={!!option.disabled}>
          {option.label}
          {(option.disabled || option.hint) && ` (${option.disabled || option.hint})`}
        </option>
      ))}
    </select>
  );
}
