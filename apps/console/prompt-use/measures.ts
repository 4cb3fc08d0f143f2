export const MEASURES = [
  { key: "lists", label: "Listed" },
  { key: "gets", label: "Picked" },
  { key: "templates", label: "Template calls" },
] as const;
