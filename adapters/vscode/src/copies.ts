import type { Occurrence, Position } from "takeback";
import * as vscode from "vscode";

import type { Projects } from "./projects.js";

/** A place where a document repeats a withdrawn claim. */
export type Copy = Occurrence & { range: vscode.Range };

export function copiesIn(document: vscode.TextDocument, projects: Projects): Copy[] {
  const place = ({ line, column }: Position) => new vscode.Position(line - 1, column - 1);
  const copies = projects.of(document)?.scan(document.getText()).copies ?? [];
  return copies.map((copy) => ({ ...copy, range: new vscode.Range(place(copy.start), place(copy.end)) }));
}

export function warningOf({ id, because, instead, range }: Copy): vscode.Diagnostic {
  const message = `This claim was withdrawn.\nBecause: ${because}${instead ? `\nInstead: ${instead}` : ""}`;
  const warning = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Warning);
  return Object.assign(warning, { code: id, source: "takeback" });
}
