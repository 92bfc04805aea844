import type { ResultOf } from "gql.tada";
import { createContext, use } from "react";
import { graphql } from "./client";

export const STATUS = graphql(`
  query Status {
    status { workspace actor role documents entities unindexedChunks languageModel }
    reviewQueue(first: 0) { totalCount }
  }
`);

export type Status = ResultOf<typeof STATUS>["status"];

export const StatusContext = createContext<Status | null>(null);

export function useStatus() {
  const status = use(StatusContext);
  if (!status) throw new Error("There is no status outside the application");
  return { ...status, mayWrite: status.role !== "reader", isAdmin: status.role === "admin" };
}
