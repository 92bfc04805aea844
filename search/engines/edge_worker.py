"""The process that owns the Qdrant Edge folder. `search.engines.qdrant_edge` starts it and is its only caller.

Edge holds the GIL through every call, so it cannot share a process with the event loop. Requests and answers are
lines of JSON on standard input and output. The input ends when the parent does, however it dies, and so does this.
It runs as a script and imports next to nothing of Throughline, which keeps it small and quick to start.
"""

import os
import shutil
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from uuid import UUID

import orjson
import qdrant_edge as edge

from search.engines import edge_hnsw

LOCK_SECONDS = 5  # A worker whose parent has just died needs a moment to let go of the folder.
WRITES = ("upsert", "delete")
UNINDEXED_SHARE = 0.2  # Of a shard's vectors. A build copies the shard, so it waits for this many.
WIDE_SHARE = 0.5  # HNSW finds too few of the nearest where a filter admits less of the shard than this.
HNSW_CANDIDATES = 256
EXACT_COUNT = 10_000  # Counting more takes longer than a search.

Json = dict[str, Any]


class Shards:
    """One shard for each collection, opened when it is first named."""

    def __init__(self, folder: Path, layout: Json) -> None:
        self._folder = folder
        self._layout = layout
        self._open: dict[str, edge.EdgeShard] = {}
        self._written_at: dict[str, float] = {}
        self._builds: dict[str, edge_hnsw.Build] = {}
        self._unbuildable: set[str] = set()  # Until this process starts again.

    def answer(self, request: Json) -> Json:
        try:
            if request["operation"] == "drop":
                self._drop(request["collection"])
                return {"result": None}
            shard = self._shard(request["collection"], request["dimensions"])
        except Exception as error:  # Edge raises nothing more precise.
            return {"unavailable": f"cannot open {self._folder / request['collection']}: {error}"}
        try:
            result = self._perform(shard, request)
            if request["operation"] in WRITES:
                shard.flush()
            return {"result": result}
        except Exception as error:
            return {"unavailable" if "os error" in str(error) else "refused": str(error)}

    def keep_indexed(self, request: Json, line: bytes) -> None:
        """After each answer: starts, follows or installs the build of that shard's HNSW index."""
        name = request["collection"]
        if request["dimensions"] is None or name not in self._open or name in self._unbuildable:
            return
        build = self._builds.get(name)
        if request["operation"] in WRITES:
            self._written_at[name] = time.monotonic()
        if build and request["operation"] == "upsert":
            build.missed.append(line)
        try:
            if build is None and self._needs_index(name):
                self._builds[name] = edge_hnsw.Build(self._folder / name, self._layout["vector"], request["dimensions"])
            elif build and build.is_far_behind:
                self._end_build(name)
            elif build and build.status is not None:
                self._install(name, build)
        except Exception as error:
            print(f"Searches of {name} will scan every vector, as its index was not built: {error}", file=sys.stderr)
            self._unbuildable.add(name)
            self._end_build(name)

    def close(self) -> None:
        for name, shard in self._open.items():
            self._end_build(name)
            shard.close()

    def _needs_index(self, name: str) -> bool:
        if time.monotonic() < self._written_at.setdefault(name, time.monotonic()) + self._layout["quiet_seconds"]:
            return False
        info = self._open[name].info()
        unindexed = info.points_count - info.indexed_vectors_count
        return bool(unindexed >= max(self._layout["scanned_points"], UNINDEXED_SHARE * info.points_count))

    def _install(self, name: str, build: edge_hnsw.Build) -> None:
        if build.status:
            raise OSError(f"its process exited with {build.status}")
        with closing(_load(build.copy)) as copy:
            for line in build.missed:
                self._perform(copy, orjson.loads(line))
            copy.flush()
            if copy.count(edge.CountRequest()) != self._open[name].count(edge.CountRequest()):
                raise OSError("its copy does not have the same points")
        self._open.pop(name).close()
        build.install()
        self._end_build(name)

    def _end_build(self, name: str) -> None:
        if build := self._builds.pop(name, None):
            build.end()
        else:
            edge_hnsw.recover(self._folder / name)

    def _perform(self, shard: edge.EdgeShard, request: Json) -> object:
        name = self._layout["vector"]
        match request["operation"]:
            case "upsert":
                points = [edge.Point(UUID(id), {name: _vector(v)}, payload) for id, v, payload in request["points"]]
                shard.update(edge.UpdateOperation.upsert_points(points))
            case "delete":
                where = _filter(request["where"], request["keep"])
                if request["collection"] in self._builds and shard.count(edge.CountRequest(filter=where)):
                    self._end_build(request["collection"])  # What is erased must not stay in its copy.
                shard.update(edge.UpdateOperation.delete_points_by_filter(where))
            case "scan":
                scroll = edge.ScrollRequest(
                    offset=request["start"] and UUID(request["start"]),
                    limit=request["limit"],
                    filter=_filter(request["where"]),
                    with_payload=True,
                    with_vector=request["vectors"],
                )
                page: Any = shard.scroll(scroll)
                rows = [(UUID(str(r.id)).hex, r.vector[name] if request["vectors"] else [], r.payload) for r in page[0]]
                return rows, page[1] and UUID(str(page[1])).hex
            case "nearest":
                return _nearest(shard, name, request)
            case "count":
                where = _filter(request["where"])
                estimate = _estimate(shard, where)
                return estimate if estimate > EXACT_COUNT else shard.count(edge.CountRequest(filter=where))
        return None

    def _shard(self, name: str, dimensions: int | None) -> edge.EdgeShard:
        path = self._folder / name
        if name in self._open and not path.exists():
            self._open.pop(name)  # Its folder was deleted, so what it still holds in memory would not last.
        if name not in self._open:
            self._end_build(name)
            if not path.exists():
                self._create(path, dimensions)
            self._open[name] = _load(path)
        return self._open[name]

    def _drop(self, name: str) -> None:
        """Moved aside first, so that a kill leaves no part of a shard under its own name."""
        self._end_build(name)
        if shard := self._open.pop(name, None):
            shard.close()
        path, aside = self._folder / name, self._folder / f"{name}.draft"
        shutil.rmtree(aside, ignore_errors=True)
        if path.exists():
            shutil.rmtree(path.rename(aside))

    def _create(self, path: Path, dimensions: int | None) -> None:
        """Built aside and then moved, so that a kill leaves a whole shard or none."""
        draft = path.with_name(f"{path.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        name = self._layout["vector"]
        if dimensions is None:
            config = edge.EdgeConfig(sparse_vectors={name: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)})
        else:
            config = edge.EdgeConfig(vectors={name: edge.EdgeVectorParams(dimensions, edge.Distance.Cosine)})
        shard = edge.EdgeShard.create(str(draft), config)
        for field in self._layout["keywords"]:
            keyword = edge.KeywordIndexParams(is_tenant=field == self._layout["tenant"])
            shard.update(edge.UpdateOperation.create_field_index(field, keyword))
        for field in self._layout["integers"]:
            integer = edge.IntegerIndexParams(lookup=False, range=True)
            shard.update(edge.UpdateOperation.create_field_index(field, integer))
        shard.flush()
        shard.close()
        draft.rename(path)


def _nearest(shard: edge.EdgeShard, name: str, request: Json) -> list[tuple[object, ...]]:
    corpus, vector, where = request["corpus"], request["vector"], _filter(request["where"])
    asked = set(vector["indices"]) if request["with_terms"] else set()

    def find(params: edge.SearchParams) -> list[tuple[object, ...]]:
        query = edge.QueryRequest(
            limit=request["limit"],
            query=edge.Query.Nearest(_vector(vector), using=name),
            filter=where,
            params=params,
            with_payload=["entity_id", "chunk_id"],
            with_vector=bool(asked),
        )
        return [_scored(point, name, asked) for point in shard.query(query)]

    if corpus is not None:
        return find(edge.SearchParams(idf=edge.IdfParams(_filter(corpus))))
    info = shard.info()
    is_wide = info.indexed_vectors_count and _estimate(shard, where) >= WIDE_SHARE * info.points_count
    found = find(edge.SearchParams(hnsw_ef=HNSW_CANDIDATES)) if is_wide else []
    return found if len(found) == request["limit"] else find(edge.SearchParams(exact=True))


def _estimate(shard: edge.EdgeShard, where: edge.Filter) -> int:
    return shard.count(edge.CountRequest(filter=where, exact=False))


def _scored(point: Any, name: str, asked: set[int]) -> tuple[object, ...]:
    """Each attribute is read once, since every read converts it anew."""
    payload, terms = point.payload, []
    if asked:
        vector = point.vector[name]
        held, values = vector.indices, vector.values
        terms = [(term, values[held.index(term)]) for term in sorted(asked.intersection(held))]
    return str(point.id).replace("-", ""), payload["entity_id"], point.score, payload.get("chunk_id"), terms


def _load(path: Path) -> edge.EdgeShard:
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            return edge.EdgeShard.load(str(path))
        except Exception as error:
            if "WouldBlock" not in str(error):
                raise
            if time.monotonic() > deadline:
                raise OSError("another process is using it") from error
            time.sleep(0.1)


def _vector(vector: list[float] | Json) -> list[float] | edge.SparseVector:
    return edge.SparseVector(vector["indices"], vector["values"]) if isinstance(vector, dict) else vector


def _filter(where: list[Json], keep: list[str] | None = None) -> edge.Filter:
    must: list[edge.ConditionType] = []
    must_not: list[edge.ConditionType] = [edge.HasIdCondition({UUID(id) for id in keep})] if keep else []
    for clause in where:
        if "values" in clause:
            condition = edge.FieldCondition(clause["field"], match=edge.MatchAny(clause["values"]))
            (must_not if clause["negated"] else must).append(condition)
        else:
            between = edge.RangeFloat(gte=clause["lowest"], lte=clause["highest"])
            must.append(edge.FieldCondition(clause["field"], range=between))
    return edge.Filter(must=must, must_not=must_not)


def main(folder: str, layout: str) -> None:
    answers = os.dup(1)
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    shards = Shards(Path(folder), orjson.loads(layout))
    try:
        with os.fdopen(answers, "wb") as output:
            for line in sys.stdin.buffer:
                if line.endswith(b"\n"):  # Otherwise the parent died while writing it.
                    request = orjson.loads(line)
                    answer = shards.answer(request)
                    output.write(orjson.dumps(answer, option=orjson.OPT_APPEND_NEWLINE))
                    output.flush()
                    if "result" in answer:
                        shards.keep_indexed(request, line)
    except BrokenPipeError:
        pass  # The parent died while waiting for an answer.
    finally:
        shards.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
