"""Runs in the peers' environment. Answers each question on standard input with a line: milliseconds, and titles.

python graphrag.py CORPUS MODEL TOKENIZER
"""

import json
import os
import sys
import time
from pathlib import Path

import neo4j
import numpy as np
import onnxruntime
from neo4j_graphrag.embeddings.base import Embedder
from neo4j_graphrag.indexes import create_fulltext_index, create_vector_index
from neo4j_graphrag.retrievers import HybridRetriever
from neo4j_graphrag.types import RetrieverResultItem
from tokenizers import Tokenizer

LUCENE_SYNTAX = str.maketrans(dict.fromkeys('+-&|!(){}[]^"~*?:\\/', " "))  # It passes a question on as a query.
WRITE = """UNWIND $rows AS row CREATE (p:Passage {title: row.title, text: row.text})
WITH p, row CALL db.create.setNodeVectorProperty(p, 'embedding', row.embedding)"""


class MiniLM(Embedder):
    """The very file that Throughline runs, on one thread as there."""

    def __init__(self, model: str, tokenizer: str) -> None:
        super().__init__()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session, self._tokenizer = onnxruntime.InferenceSession(model, options), Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(258)

    def embed_query(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()


def load(driver: neo4j.Driver, embedder: MiniLM, corpus: Path) -> None:
    passages = json.loads(corpus.read_text(encoding="utf-8"))
    stored = driver.execute_query("MATCH (p:Passage) RETURN count(p)").records[0][0]
    for start in range(stored, len(passages), 500):
        batch = passages[start : start + 500]
        rows = [one | {"embedding": embedder.embed_query(f"{one['title']}\n{one['text']}")} for one in batch]
        driver.execute_query(WRITE, rows=rows)
    create_vector_index(driver, "passage_vectors", "Passage", "embedding", 384, "cosine")
    create_fulltext_index(driver, "passage_words", "Passage", ["title", "text"])
    driver.execute_query("CALL db.awaitIndexes(600)")


def main(corpus: str, model: str, tokenizer: str) -> None:
    login = "neo4j", os.environ["NEO4J_PASSWORD"]
    driver = neo4j.GraphDatabase.driver(os.environ["NEO4J_URL"], auth=login, notifications_min_severity="OFF")
    load(driver, embedder := MiniLM(model, tokenizer), Path(corpus))
    retriever = HybridRetriever(
        driver,
        "passage_vectors",
        "passage_words",
        embedder,
        return_properties=["title", "text"],
        result_formatter=lambda record: RetrieverResultItem(content=record["node"]),
        neo4j_database="neo4j",
    )
    for question in sys.stdin:
        started = time.perf_counter()
        found = retriever.search(query_text=question.translate(LUCENE_SYNTAX), top_k=10)
        milliseconds = (time.perf_counter() - started) * 1000
        print(json.dumps([milliseconds, [item.content["title"] for item in found.items]]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
