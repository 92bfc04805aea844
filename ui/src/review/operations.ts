import type { ResultOf } from "gql.tada";
import { graphql } from "../api/client";
import { PROOF, THING } from "../api/fragments";
import { plain } from "../words";

export const QUEUE = graphql(
  `
  query ReviewQueue($kind: ReviewKind, $status: ReviewStatus!, $after: String) {
    reviewQueue(kind: $kind, status: $status, first: 50, after: $after) {
      totalCount
      nodes {
        id kind status reason relationshipType confidence decidedAt decidedBy
        from { ...Thing }
        to { ...Thing }
        evidence(first: 3) { ...Proof }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`,
  [THING, PROOF],
);

export const DECIDE = graphql(`
  mutation Decide($input: DecisionInput!, $accept: Boolean! = false, $reject: Boolean! = false, $reopen: Boolean! = false) {
    acceptReviewItems(input: $input) @include(if: $accept) { items { id } }
    rejectReviewItems(input: $input) @include(if: $reject) { items { id } }
    reopenReviewItems(input: $input) @include(if: $reopen) { items { id } }
  }
`);

export const SAMPLE = graphql(`
  mutation Sample { sampleRelationships(input: { count: 20 }) { items { id } } }
`);

export type Item = ResultOf<typeof QUEUE>["reviewQueue"]["nodes"][number];
export type Decision = "accept" | "reject" | "reopen";

export const verbOf = (item: Item) => (item.relationshipType ? plain(item.relationshipType) : "may be the same as");
