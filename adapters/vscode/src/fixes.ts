import * as vscode from "vscode";

import { copiesIn, type Copy, warningOf } from "./copies.js";
import type { Projects } from "./projects.js";

/** The markers of a list, a quote or a line comment. */
const MARGIN = /^(?:\s|[>#*+•-]|\/\/[/!]?|\d+[.)])*$/;

/** Offers to replace a copy with what holds instead, or to delete it. */
export function offerFixes(projects: Projects): vscode.Disposable {
  const provideCodeActions = (document: vscode.TextDocument, range: vscode.Range) => {
    const warnings = vscode.languages.getDiagnostics(document.uri).filter(({ source }) => source === "takeback");
    if (!warnings.some((warning) => warning.range.intersection(range))) return [];
    // A warning can lag behind the text or the ledger, so the copies are found again.
    const copies = copiesIn(document, projects).filter((copy) => copy.range.intersection(range));
    return copies.flatMap((copy) => fixesOf(copy, document));
  };
  return vscode.languages.registerCodeActionsProvider(
    [{ scheme: "file" }, { scheme: "untitled" }],
    { provideCodeActions },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}

function fixesOf(copy: Copy, document: vscode.TextDocument): vscode.CodeAction[] {
  const fix = (title: string, range: vscode.Range, text: string) => {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, range, text);
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    return Object.assign(action, { edit, diagnostics: [warningOf(copy)] });
  };
  const range = withOwnMarks(copy, document);
  const deletion = fix("Delete the withdrawn claim", extentOfDeletion(range, document), "");
  if (!copy.instead) return [deletion];
  // The text keeps its own full stop.
  const instead = after(range, document).trim() ? copy.instead.replace(/\.$/, "") : copy.instead;
  return [fix("Replace with what holds instead", range, instead), deletion];
}

/** A copy runs from its first letter to its last. This adds the marks at its ends that belong to it, as in "`a` is b()". */
function withOwnMarks({ range, claim }: Copy, document: vscode.TextDocument): vscode.Range {
  const opening = /^[^\p{L}\p{N}]*/u.exec(claim)?.[0] ?? "";
  const closing = /[^\p{L}\p{N}]*$/u.exec(claim.replace(/\.$/, ""))?.[0] ?? "";
  const widened = new vscode.Range(
    range.start.translate(0, before(range, document).endsWith(opening) ? -opening.length : 0),
    range.end.translate(0, after(range, document).startsWith(closing) ? closing.length : 0),
  );
  return ["**", "`"].reduce((range, mark) => withPairsClosed(range, mark, document), widened);
}

/** Takes in the other half of an emphasis or a code span that opens or closes within `range`. */
function withPairsClosed(range: vscode.Range, mark: string, document: vscode.TextDocument): vscode.Range {
  if (document.getText(range).split(mark).length % 2 === 1) return range;
  if (before(range, document).endsWith(mark)) return range.with({ start: range.start.translate(0, -mark.length) });
  return after(range, document).startsWith(mark) ? range.with({ end: range.end.translate(0, mark.length) }) : range;
}

/** The whole lines, if they hold nothing else. Otherwise the claim and, if it is a whole sentence, its full stop. */
function extentOfDeletion(range: vscode.Range, document: vscode.TextDocument): vscode.Range {
  const [left, right] = [before(range, document), after(range, document)];
  if (MARGIN.test(left) && /^[\s.!*_]*$/.test(right)) {
    return document.lineAt(range.start).range.union(document.lineAt(range.end).rangeIncludingLineBreak);
  }
  const stop = MARGIN.test(left) || /[.!?]\s+$/.test(left) ? /^[.!](?:\s+|$)/.exec(right)?.[0] : undefined;
  return range.with({ end: range.end.translate(0, stop?.length ?? 0) });
}

function before({ start }: vscode.Range, document: vscode.TextDocument): string {
  return document.lineAt(start).text.slice(0, start.character);
}

function after({ end }: vscode.Range, document: vscode.TextDocument): string {
  return document.lineAt(end).text.slice(end.character);
}
