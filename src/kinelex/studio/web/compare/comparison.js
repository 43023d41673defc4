// Two takes side by side. Motions are synchronized along their DTW warping path.
import { ClipView } from "../../../report/web/clip.js";
import { html } from "../../../report/web/ui.js";
import { IconButton } from "../shell/icons.js";
import { buildLink } from "../shell/route.js";
import { usePlayback } from "../shell/playback.js";

const STEPS_PER_SECOND = 14;

/** @param {{alignment: TakeAlignment}} props */
export function TakeComparison({ alignment: { sides, path } }) {
  const lastStep = path ? path.length - 1 : 0;
  const { time, seek, buttonProps } = usePlayback(0, lastStep / STEPS_PER_SECOND);
  const step = Math.min(Math.round(time * STEPS_PER_SECOND), lastStep);
  const frames = path?.[step] ?? [0, 0];
  const fractions = frames.map((frame, side) => (path ? frame / path[lastStep][side] : 0));
  return html`
    <div class="duet">
      <${TakeView} take=${sides[0]} fraction=${fractions[0]} />
      ${path && html`<${WarpingPathChart} path=${path} frames=${frames} sides=${sides} />`}
      <${TakeView} take=${sides[1]} fraction=${fractions[1]} />
    </div>
    <div class="row">
      ${
        path &&
        html`<${IconButton} ...${buttonProps} />
        <input class="grow" type="range" aria-label="Step along the path" max=${lastStep} value=${step}
          onInput=${(event) => seek(event.target.value / STEPS_PER_SECOND)} />`
      }
      ${
        sides[0].emphasis &&
        sides[0].clip.bones.length > 0 &&
        html`<span class="hint scale joints">
        ${path ? "Learned weight of each joint: low" : "The two takes: alike"}<i />${path ? "high" : "different"}
      </span>`
      }
    </div>`;
}

/** @param {{take: TakePreview, fraction: number}} props */
function TakeView({ take: { id, label, person, clip, emphasis }, fraction }) {
  const frameIndex = fraction * (clip.times.length - 1);
  const topJoints = [...(emphasis ?? []).entries()].sort((a, b) => b[1] - a[1]).slice(0, 2);
  return html`<figure>
    <${ClipView} clip=${clip} frameIndex=${frameIndex} emphasis=${emphasis} label="A take of ${label}" />
    <figcaption class="row">
      <span class="words grow">
        <strong>${label} <span class="quiet">${person && `by ${person}`}</span></strong>
        ${
          topJoints.length > 1 &&
          html`<span class="hint">Most at ${topJoints.map(([joint]) => clip.joints[joint].replaceAll("_", " ")).join(", ")}</span>`
        }
      </span>
      <a class="button" href=${buildLink("takes", { take: id })}>Open take</a>
    </figcaption>
  </figure>`;
}

/** @param {{path: NumberPair[], frames: number[], sides: TakePreview[]}} props */
function WarpingPathChart({ path, frames, sides }) {
  const [lastFirstIndex, lastSecondIndex] = path[path.length - 1];
  const scalePoint = (/** @type {number[]} */ [i, j]) => [
    (100 * i) / lastFirstIndex,
    100 - (100 * j) / lastSecondIndex,
  ];
  const [x, y] = scalePoint(frames);
  return html`<figure class="warping">
    <svg viewBox="-14 -4 118 118" role="img" aria-label="Warping path">
      <rect width="100" height="100" rx="3" />
      <path class="even" d="M0,100L100,0" />
      <path class="path" d="M${path.map(scalePoint).join("L")}" />
      <circle cx=${x} cy=${y} r="3.5" />
      <text x="50" y="111">${sides[0].label}</text>
      <text transform="rotate(-90)" x="-50" y="-5">${sides[1].label}</text>
    </svg>
    <figcaption class="hint">Warping path. Off the diagonal, one take waits for the other.</figcaption>
  </figure>`;
}
