import { basename } from "node:path";

import type { Change, Problem, Takeback, Withdrawal } from "takeback";
import * as vscode from "vscode";

import type { Projects } from "./projects.js";

/** An item of the view. Its texts are shown as plain text, never as Markdown, since anybody may have written them. */
export interface Item extends vscode.TreeItem {
  children?: Item[];
  /** The withdrawal that the command "Reinstate" takes back. Set only for an item that shows one. */
  subject?: { project: Takeback; withdrawal: Withdrawal };
}

export function showLedger(projects: Projects): vscode.Disposable {
  const roots = () => {
    const all = projects.all();
    return all.length === 1
      ? all.flatMap(sections)
      : all.map((each) => group(basename(each.project.root), sections(each)));
  };
  return vscode.window.registerTreeDataProvider<Item>("takeback.ledger", {
    onDidChangeTreeData: projects.onDidChange,
    getChildren: (item) => (item ? item.children : roots()),
    getTreeItem: (item) => item,
  });
}

function sections(project: Takeback): Item[] {
  const [listing, applied] = [project.list(), project.changes()];
  const counted = (label: string, items: Item[]) => ({ ...group(label, items), description: `${items.length}` });
  const problems = [...listing.problems, ...applied.problems];
  return [
    counted(
      "Withdrawals",
      listing.withdrawals.map((withdrawal) => ofWithdrawal(withdrawal, project)),
    ),
    counted(
      "Applied changes",
      applied.changes
        .filter(({ ended }) => !ended)
        .reverse()
        .map(ofChange),
    ),
    ...(problems.length > 0 ? [counted("Problems", problems.map(ofProblem))] : []),
  ];
}

function group(label: string, children: Item[]): Item {
  return { label, children, collapsibleState: vscode.TreeItemCollapsibleState.Expanded };
}

function ofWithdrawal(withdrawal: Withdrawal, project: Takeback): Item {
  const { id, claim, because, instead, withdrawnAt } = withdrawal;
  return {
    label: claim,
    description: because,
    tooltip: facts({ Withdrawn: claim, Because: because, Instead: instead, On: withdrawnAt?.toLocaleString(), Id: id }),
    iconPath: new vscode.ThemeIcon("discard"),
    contextValue: "takeback.withdrawal",
    subject: { project, withdrawal },
  };
}

function ofChange({ id, signal, text, location, at }: Change): Item {
  return {
    label: signal,
    description: location,
    tooltip: facts({ Change: signal, Wording: text, In: location, On: at.toLocaleString(), Id: id }),
    iconPath: new vscode.ThemeIcon("pass"),
  };
}

function ofProblem({ message, help, file, line }: Problem): Item {
  return {
    label: message,
    description: file && [basename(file), line].filter(Boolean).join(":"),
    tooltip: facts({ Problem: message, File: file, Hint: help }),
    iconPath: new vscode.ThemeIcon("warning"),
  };
}

function facts(named: Record<string, string | undefined>): string {
  return Object.entries(named)
    .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
    .join("\n");
}
