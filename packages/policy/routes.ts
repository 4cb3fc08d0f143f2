import type { parse } from "@bufbuild/cel";

type Node = ReturnType<typeof parse>["expr"];

/** Stand in a route for any item of a list, and for the JSON in a text. */
export const HOP = { item: "[]", parsed: "()" } as const;

/** A variable, and the fields and hops that lead into it. */
export type Route = string[];

/** The ways that an expression takes into its data, through indexes, macros and `parseJson`. */
export interface Routes {
  all: Route[];
  /** Set if the expression is one route and nothing more. */
  whole: Route | undefined;
  /** The fields whose presence it tests. */
  tested: string[];
}

export function textOf(node: Node | undefined): string | undefined {
  const constant = node?.exprKind.case === "constExpr" ? node.exprKind.value.constantKind : undefined;
  return constant?.case === "stringValue" ? constant.value : undefined;
}

export function routesOf(root: Node): Routes {
  const all = new Set<Route>();
  const tested: string[] = [];
  const extend = (route: Route | undefined, hop: string): Route | undefined => {
    if (!route) return undefined;
    const longer = [...route, hop];
    all.add(longer).delete(route);
    return longer;
  };
  function follow(node: Node | undefined, local: Map<string, Route | undefined>): Route | undefined {
    const kind = node?.exprKind;
    if (kind?.case === "identExpr") return local.has(kind.value.name) ? local.get(kind.value.name) : [kind.value.name];
    if (kind?.case === "selectExpr") {
      const { operand, field, testOnly } = kind.value;
      const route = follow(operand, local);
      if (!testOnly) return extend(route, field);
      tested.push(field);
    } else if (kind?.case === "callExpr") {
      const { function: name, target, args } = kind.value;
      const [first] = [...args, target].map((child) => follow(child, local));
      if (name === "_[_]") return extend(first, textOf(args[1]) ?? HOP.item);
      if (name === "parseJson") return extend(first, HOP.parsed);
      if (name === "@in") tested.push(textOf(args[0]) ?? "");
    } else if (kind?.case === "listExpr") {
      for (const child of kind.value.elements) follow(child, local);
    } else if (kind?.case === "structExpr") {
      for (const { value } of kind.value.entries) follow(value, local);
    } else if (kind?.case === "comprehensionExpr") {
      const { iterVar, accuVar, iterRange, loopStep } = kind.value;
      const item = extend(follow(iterRange, local), HOP.item);
      follow(loopStep, new Map(local).set(iterVar, item).set(accuVar, undefined));
    }
    return undefined;
  }
  const whole = follow(root, new Map());
  return { all: [...all], whole, tested };
}
