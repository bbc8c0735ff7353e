// A track such as Health, cut into its bands. Without figures it shows only how bad things are.
import type { Meter } from "../protocol/types";

const ALARMS = ["fine", "hurt", "grave", "spent"];

export function MeterBar({ meter }: { meter: Meter }) {
  const { label, value, max = 0, text, state, alarm = 0 } = meter;
  const known = typeof value === "number";
  const untouched = value === max && !alarm;
  const figures = text ?? (known ? `${value}${max ? ` / ${max}` : ""}`.replace("-", "−") : "");

  return (
    <div class={`meter alarm-${alarm}`}>
      <span class="meter-label">{label}</span>
      <span class={figures ? "meter-figures" : "meter-state"}>{figures || (state ?? ALARMS[alarm])}</span>
      {known ? max > 0 && <Bands meter={meter} /> : <Vague alarm={alarm} />}
      {figures && state && !untouched && <span class="meter-state">{state}</span>}
    </div>
  );
}

function Bands({ meter: { label, value, max = 0, bands } }: { meter: Meter }) {
  const fromEmpty = bands ? bands.filter((band) => band.size > 0).reverse() : [{ label, size: max }];
  let below = 0;
  return (
    <span class="meter-track" aria-hidden="true">
      {fromEmpty.map((band, index) => {
        const filled = Math.min(1, Math.max(0, ((value ?? 0) - below) / band.size));
        below += band.size;
        return (
          <span
            key={index}
            class="band"
            title={`${band.label}: ${band.size}`}
            style={{ flexGrow: band.size }}
          >
            <i style={{ width: `${filled * 100}%` }} />
          </span>
        );
      })}
    </span>
  );
}

function Vague({ alarm }: { alarm: number }) {
  return (
    <span class="meter-track vague" aria-hidden="true">
      <span class="band">
        <i style={{ width: `${100 - (alarm * 100) / 3}%` }} />
      </span>
    </span>
  );
}

export function Meters({ meters = [] }: { meters?: readonly Meter[] }) {
  return meters.length ? (
    <div class="meters">
      {meters.map((meter) => (
        <MeterBar key={meter.label} meter={meter} />
      ))}
    </div>
  ) : null;
}
