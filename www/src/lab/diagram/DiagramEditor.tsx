import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { applyEdited, removePart } from "../edit/actions.ts";
import { isWithin } from "../edit/json.ts";
import { add, link } from "../edit/structure.ts";
import { problems } from "../state/validity.ts";
import { selected } from "../state/view.ts";
import { scenario } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { Icon } from "../ui/Icon.tsx";
import { abbreviateRetryCaption, retryCaption } from "./captions.ts";
import { boxOf, Diagram, NodeFace } from "./Diagram.tsx";
import type { Layout, Node } from "./layout.ts";
import { selectPart } from "./select-part.ts";

export function DiagramEditor(): JSX.Element {
  const [linking, setLinking] = useState<Node>();
  const selectedPath = selected.value;
  const canTake = (from: Node, to: Node): boolean => !to.isClient && to.path !== from.path;
  const linkTo = (from: Node, to: Node): void => {
    applyEdited(link(scenario.value, from.path, to.name));
    setLinking(undefined);
  };
  const choose = (node: Node, event: MouseEvent): void => {
    if (linking && canTake(linking, node)) linkTo(linking, node);
    else selectPart(node.path, event);
    setLinking(undefined);
  };
  const onKey = (path: string) => (event: KeyboardEvent) => {
    if (event.key === "Escape") setLinking(undefined);
    if (event.key === "Delete") removePart(path);
  };
  const dropLink = (from: Node, event: PointerEvent, { nodes }: Layout): void => {
    const path = document.elementFromPoint(event.clientX, event.clientY)?.closest<HTMLElement>(".node")
      ?.dataset.path;
    const to = nodes.find((node) => node.path === path);
    if (to && canTake(from, to)) linkTo(from, to);
  };
  const marks = (path: string): string =>
    problems.value.some((problem) => isWithin(problem.path, path)) ? "wrong" : "";

  const draw = (layout: Layout): JSX.Element[] =>
    layout.nodes.flatMap((node) => [
      <button
        key={node.path}
        type="button"
        class={`node ${node.isReachable ? "" : "unreachable"} ${marks(node.path)} ${linking && canTake(linking, node) ? "candidate" : ""}`}
        style={boxOf(node)}
        data-path={node.path}
        aria-pressed={selected.value === node.path}
        onClick={(event) => choose(node, event)}
        onKeyDown={onKey(node.path)}
      >
        <span class="hidden">{node.isClient ? "Client " : "Service "}</span>
        <NodeFace node={node} />
      </button>,
      <button
        key={`${node.path} link`}
        type="button"
        class="link-handle"
        style={{ left: `${node.x + node.width / 2}px`, top: `${node.y + node.height / 2}px` }}
        aria-label={`Link ${node.name} to a service`}
        title="Drag to a service, or click and then choose one"
        aria-pressed={linking?.path === node.path}
        onClick={(event) => event.detail === 0 && setLinking(linking ? undefined : node)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setLinking(linking?.path === node.path ? undefined : node);
        }}
        onPointerUp={(event) => dropLink(node, event, layout)}
        onKeyDown={(event) => event.key === "Escape" && setLinking(undefined)}
      >
        <Icon name="arrow" />
      </button>,
      ...layout.edges
        .filter((edge) => edge.from === node)
        .map((edge) => {
          const { x, y } = edge.label;
          return (
            <button
              key={`${edge.path} hop`}
              type="button"
              class={`hop ${node.isClient ? "" : marks(edge.path)}`}
              style={{ left: `${x}px`, top: `${y}px` }}
              aria-label={`${node.name} calls ${edge.to.name}: ${retryCaption(edge.retry)}`}
              aria-pressed={selected.value === edge.path}
              title={layout.isCompact ? retryCaption(edge.retry) : undefined}
              onClick={(event) => selectPart(edge.path, event)}
              onKeyDown={node.isClient ? undefined : onKey(edge.path)}
            >
              {(layout.isCompact ? abbreviateRetryCaption : retryCaption)(edge.retry)}
            </button>
          );
        }),
    ]);

  return (
    <section class="card first" aria-labelledby="system-title">
      <div class="card-head">
        <h2 id="system-title">System</h2>
        <p class="hint" role="status">
          {linking
            ? `Choose the service that ${linking.name} calls. Escape cancels.`
            : "Select a box or an arrow to edit it."}
        </p>
        <Button icon="plus" onClick={() => applyEdited(add(scenario.value, "clients"))}>
          Add client
        </Button>
        <Button icon="plus" onClick={() => applyEdited(add(scenario.value, "services"))}>
          Add service
        </Button>
      </div>
      <Diagram
        scenario={scenario.value}
        isHighlighted={({ path, from, to }) => [path, from.path, to.path].includes(selectedPath)}
      >
        {draw}
      </Diagram>
    </section>
  );
}
