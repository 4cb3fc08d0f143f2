import type { Output } from "#api";
import type { Definition } from "#motions";

export type Step = Definition["steps"][number];

/** The API publishes a definition's schema apart, at /api/motion.schema.json. */
export type MotionVersion = Omit<Output<"GET /motions/:name/versions/:version">, "definition"> & {
  definition: Definition;
};
