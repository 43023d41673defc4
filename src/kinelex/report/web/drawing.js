// Canvas rendering of hands, bodies, strokes and signals. The colors suit both themes.

/** @typedef {CanvasRenderingContext2D} Context2D */

const NEAR_RGB = [205, 217, 255];
const FAR_RGB = [140, 163, 242];
const EMPHASIS_RGB = [255, 150, 40];
const OUTLINE_COLOR = "#3f57b5";
const TRAIL_COLOR = "#f08c1e";
const LINE_COLORS = ["#5c7cfa", TRAIL_COLOR, "#8a94a8"];
const LIMB_WIDTH_RATIOS = { hand: 0.3, body: 0.15, points: 0.2, signals: 0, picture: 0 }; // relative to the skeleton's radius

/** @param {number[]} from @param {number[]} to @param {number} fraction */
const interpolateVector = (from, to, fraction) =>
  from.map((value, i) => value + fraction * (to[i] - value));

/** @param {Point | undefined} point */
export const isValidPoint = (point) => typeof point?.[0] === "number";

/** @param {Context2D} context @param {Point[]} points @param {number} width
 * @param {string} color */
export function drawPolyline(context, points, width, color) {
  context.beginPath();
  for (const [x, y] of points.filter(isValidPoint)) context.lineTo(x, y);
  if (points.length === 1) context.lineTo(points[0][0] + 1e-4, points[0][1]);
  Object.assign(context, {
    lineWidth: width,
    strokeStyle: color,
    lineCap: "round",
    lineJoin: "round",
  });
  context.stroke();
}

/**
 * Draws a skeleton back to front (painter's algorithm).
 * @param {Context2D} context @param {Skeleton} skeleton @param {Point[]} pose
 * @param {number} radius of the skeleton @param {number} minLineWidth
 * @param {number[]} [emphasis] from 0 to 1 for each joint
 */
export function drawPose(context, skeleton, pose, radius, minLineWidth, emphasis) {
  const limbWidth = Math.max(LIMB_WIDTH_RATIOS[skeleton.form] * radius, 3 * minLineWidth);
  const limbs = skeleton.form === "points" ? pose.map((_, joint) => [joint]) : skeleton.bones;
  const segments = [
    ...skeleton.plates.map((joints) => ({
      joints: [...joints, joints[0]],
      width: 1.1 * limbWidth,
    })),
    ...limbs.map((joints) => ({ joints, width: limbWidth })),
    ...(skeleton.head === null ? [] : [{ joints: [skeleton.head], width: 2.5 * limbWidth }]),
  ]
    .filter(({ joints }) => joints.every((joint) => isValidPoint(pose[joint])))
    .map(({ joints, width }) => {
      const points = joints.map((joint) => pose[joint]);
      const depth = points.reduce((sum, point) => sum + (point[2] ?? 0), 0) / points.length;
      const depthBias = joints.length === 1 ? radius / 2 : joints.length > 2 ? -radius / 6 : 0;
      return { joints, width, points, depth: depth - depthBias };
    })
    .sort((a, b) => b.depth - a.depth);

  for (const [order, { joints, width, points }] of segments.entries()) {
    const baseColor = interpolateVector(FAR_RGB, NEAR_RGB, (order + 1) / segments.length);
    const weight = joints.length > 2 ? 0 : (emphasis?.[joints[joints.length - 1]] ?? 0);
    context.fillStyle = `rgb(${interpolateVector(baseColor, EMPHASIS_RGB, weight ** 2).join(" ")})`;
    drawPolyline(context, points, width + 2 * minLineWidth, OUTLINE_COLOR);
    drawPolyline(context, points, width, context.fillStyle);
    if (joints.length > 2) context.fill();
  }
}

/** @param {Context2D} context @param {Clip} clip @param {ViewOptions} viewOptions
 * @param {number} minLineWidth */
export function drawClip(
  context,
  clip,
  { frameIndex = 0, yaw = 0, pitch = 0, emphasis },
  minLineWidth,
) {
  const previousIndex = Math.floor(frameIndex);
  if (clip.form === "signals") return drawSignals(context, clip, frameIndex, minLineWidth);
  const projectPoint = (/** @type {Point} */ point) =>
    isValidPoint(point) ? rotatePoint(point, yaw, pitch) : point;
  const nextFrame = clip.frames[previousIndex + 1] ?? clip.frames[previousIndex];
  const pose = clip.frames[previousIndex].map((point, joint) =>
    projectPoint(
      isValidPoint(point) && isValidPoint(nextFrame[joint])
        ? interpolateVector(point, nextFrame[joint], frameIndex - previousIndex)
        : point,
    ),
  );
  const isPointSet = clip.form === "points";
  if (!isPointSet) drawPose(context, clip, pose, clip.size, minLineWidth, emphasis);
  for (const joint of clip.trails) {
    const path = clip.frames.map((frame) => projectPoint(frame[joint]));
    drawPolyline(
      context,
      path,
      (isPointSet ? 4 : 1.5) * minLineWidth,
      isPointSet ? "#849cf066" : `${TRAIL_COLOR}55`,
    );
    const recentPath = [
      ...path.slice(isPointSet ? 0 : Math.max(previousIndex - 8, 0), previousIndex + 1),
      pose[joint],
    ];
    drawPolyline(
      context,
      recentPath,
      (isPointSet ? 4 : 2) * minLineWidth,
      isPointSet ? LINE_COLORS[0] : TRAIL_COLOR,
    );
  }
  if (isPointSet)
    for (const point of pose.filter(isValidPoint))
      drawPolyline(context, [point], 8 * minLineWidth, TRAIL_COLOR);
}

/** @param {Point} point @param {number} yaw @param {number} pitch */
function rotatePoint([x, y, z], yaw, pitch) {
  const depth = z * Math.cos(yaw) + x * Math.sin(yaw);
  return [
    x * Math.cos(yaw) - z * Math.sin(yaw),
    y * Math.cos(pitch) - depth * Math.sin(pitch),
    depth * Math.cos(pitch) + y * Math.sin(pitch),
  ];
}

/** @param {Context2D} context @param {Clip} clip @param {number} frameIndex
 * @param {number} minLineWidth */
function drawSignals(context, { frames }, frameIndex, minLineWidth) {
  const scaleX = (/** @type {number} */ index) => (2 * index) / Math.max(frames.length - 1, 1) - 1;
  for (const channel of frames[0].keys()) {
    const points = frames.flatMap((row, i) =>
      isValidPoint(row[channel]) ? [[scaleX(i), row[channel][0]]] : [],
    );
    drawPolyline(context, points, 1.5 * minLineWidth, LINE_COLORS[channel % LINE_COLORS.length]);
  }
  const cursor = [-1, 1].map((y) => [scaleX(frameIndex), y]);
  drawPolyline(context, cursor, minLineWidth, LINE_COLORS[2]);
}

/** Returns the cleared 2D context of `canvas`, scaled to CSS pixels.
 * @param {HTMLCanvasElement} canvas */
export function prepareContext(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [pixelWidth, pixelHeight] = [width, height].map((length) =>
    Math.round(length * devicePixelRatio),
  );
  if (canvas.width !== pixelWidth || canvas.height !== pixelHeight) {
    Object.assign(canvas, { width: pixelWidth, height: pixelHeight });
  }
  const context = /** @type {Context2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}
