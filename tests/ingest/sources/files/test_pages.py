import json
from datetime import UTC, datetime

import pytest

from graph.model.errors import InvalidInput
from graph.model.times import instant
from ingest.parse.links import PageIndex
from ingest.sources.files.pages import read_page
from ingest.text import decode

PAGE_INDEX = PageIndex(["a/page.md", "a/Pay Scale.md", "a/fees (old).md", "b/README.md", "b/café.md", "top.md"])
MARCH_4 = instant(datetime(2024, 3, 4, tzinfo=UTC))


def page(text):
    return read_page(text if isinstance(text, bytes) else text.encode(), "files", "book", "a/page.md", PAGE_INDEX)


def linked(text):
    draft, _ = page(text)
    return {claim.end.alias.value.removeprefix("book:"): draft.text[slice(*claim.span)] for claim in draft.claims}


@pytest.mark.parametrize(
    "block",
    [
        "---\ntitle: Leave\ndescription: Time off\ntags: [hr, pay]\nstatus: active\n"
        "author: Ada <ada@acme.test>\ndate: 2024-03-04\naudience: [staff, hr]\nlevel: 2\n---\n",
        '+++\ntitle = "Leave"\nsummary = "Time off"\ntags = "hr, pay"\nstate = "active"\n'
        'authors = [{name = "Ada", email = "ada@acme.test"}]\ndate = 2024-03-04\n'
        'audience = "hr, staff"\nlevel = 2\n+++\n',
    ],
)
def test_front_matter_fills_the_document(block):
    draft, warnings = page(block + "\n# Heading\nBody\n")
    assert (draft.title, draft.summary, draft.labels, draft.state) == ("Leave", "Time off", ("hr", "pay"), "active")
    assert (draft.author.display_name, draft.occurred_at, draft.audience) == ("Ada", MARCH_4, ("hr", "staff"))
    assert (draft.text, draft.metadata["level"], warnings) == ("# Heading\nBody\n", 2, [])
    assert [(claim.type, claim.end.aliases) for claim in draft.claims] == [
        ("AUTHORED_BY", (("email", "ada@acme.test"),))
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("```\n# no\n```\n## The **real** [one](x) ##", "The real one"),
        ('<h1 align="center">Shop</h1>\n\n## Install', "Shop"),
        ("No heading", "page"),
        ("Dear Ada, " * 30 + "\n## Acceptance", "page"),
        ("---\ntitle: No\n---", "No"),
        ("---\ntitle: 1.10\n---", "1.10"),
        ("---\n# Between rules\n---\nText", "Between rules"),
    ],
)
def test_the_title_comes_from_front_matter_then_a_heading_then_the_name(text, title):
    assert page(text)[0].title == title


def test_metadata_is_always_json():
    block = 'a: .nan\nb: 2024-13-45\nc: 99999999999999999999\n1: !!python/name:os.system x\ne: "\\ud800"\n'
    draft, _ = page(f"---\n{block}f: &f {{x: 1}}\ng: {{<<: *f, y: true}}\n---\n")
    assert json.loads(json.dumps(draft.metadata, allow_nan=False, ensure_ascii=False).encode()) == draft.metadata
    assert draft.metadata["g"] == {"x": 1, "y": True}


BOMB = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("title: a: b\n---\n", "not valid YAML on line 2"),
        ("title: a\n", "no closing ---"),
        (BOMB + "---\n", "expands to more than"),
        ("a: &a [*a]\n---\n", "nested too deeply"),
        ("a: " + "[" * 600 + "\n---\n", "nested too deeply"),
    ],
    ids=range(5),
)
def test_broken_front_matter_is_reported_and_no_text_is_lost(block, cause):
    draft, warnings = page(f"---\n{block}Body")
    assert draft.text == f"---\n{block}Body"
    assert cause in warnings[0]


@pytest.mark.parametrize("block", ["audience: [hr\n---\n", "audience: hr\n", "audience: {a: b}\n---\n"])
def test_a_page_whose_audience_cannot_be_read_is_not_shown_to_everyone(block):
    with pytest.raises(InvalidInput, match="audience"):
        page(f"---\n{block}Salaries")


@pytest.mark.parametrize("date", ["4 March 2024", "Mar 4, 2024", "2024/03/04", "2024-03-04 01:00:00 +0100", "20240304"])
def test_a_date_may_be_spelled_in_many_ways(date):
    assert page(f"---\ndate: {date}\n---\n")[0].occurred_at == MARCH_4


@pytest.mark.parametrize("date", ["03/04/2024", "March 2024", "soon"])
def test_an_unclear_date_is_reported_and_not_guessed(date):
    draft, warnings = page(f"---\ndate: {date}\n---\n")
    assert draft.occurred_at is None
    assert date in warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(encoding):
    text = "---\ntitle: Café “rules”\n---\n# Naïve\nSee [top](../top.md) – €5.\n"
    assert page(text.replace("\n", "\r\n").encode(encoding)) == page(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Правила отпуска", "cp1251"),
        ("Zasady urlopów: każdy pracownik może wziąć dwadzieścia sześć dni wolnych.", "cp1250"),
        ("Çalışanlar yılda yirmi gün izin kullanabilir. Başvuruları yöneticiniz değerlendirir.", "cp1254"),
        ("Darbuotojų atostogų taisyklės: prašymą pateikite prieš dvi savaites.", "cp1257"),
        ("差旅报销规定：请在出差后提交发票。", "gbk"),
        ("経費精算の手順について", "shift_jis"),
    ],
)
def test_a_legacy_encoding_is_read_and_reported(text, encoding):
    draft, warnings = page(text.encode(encoding))
    assert draft.text == text and "not UTF-8" in warnings[0]


def test_a_character_that_is_cut_off_is_replaced_and_reported():
    draft, warnings = page("Café déjà".encode()[:-1])
    assert draft.text == "Café déj\ufffd" and "replaced" in warnings[0]


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[pay](Pay%20Scale.md#bands)", "a/Pay Scale.md"),
        ('[`pay`](<./Pay Scale.md> "Title")', "a/Pay Scale.md"),
        ("[pay](pay scale.MD)", "a/Pay Scale.md"),
        ("[fees](fees%20(old).md)", "a/fees (old).md"),
        ("[![badge](x.png)](/top.md)", "top.md"),
        ("[b](../b/)", "b/README.md"),
        ("[top](../top)", "top.md"),
        ("[c](../b/cafe%CC%81.md)", "b/café.md"),
        ("[the top][Ref]", "top.md"),
        ("[ref]", "top.md"),
        ("[[Café#Menu|lunch]]", "b/café.md"),
        ('<a href="../top.md">', "top.md"),
        ("[later](unwritten.md)", "a/unwritten.md"),
        ('[fees](fees (old).md "Fees")', "a/fees (old).md"),
        ("[over two\nlines](../top.md)", "top.md"),
    ],
)
def test_a_link_references_its_file_and_quotes_itself(link, target):
    assert linked(f"😀 See {link} now.\n\n[ref]: ../top.md 'Top'\n") == {target: link}


@pytest.mark.parametrize(
    "text",
    [
        "See [`top`].\n[`other`]: other.md\n[`top`]: ../top.md",
        "See [top].\n\n[top]:\n  ../top.md",
        "A note.[^1]\n\n[^1]: [top](../top.md)",
        "<div>\n[top](../top.md) <code>[no](no.md)</code>\n</div>",
        "".join(f"{'  ' * depth}- a\n" for depth in range(15)) + "\n[top](../top.md)",
    ],
)
def test_links_are_found_in_definitions_footnotes_html_and_after_deep_lists(text):
    assert list(linked(text)) == ["top.md"]


def test_web_links_count_only_when_several_show_that_the_folder_is_a_copy_of_that_repository():
    paths = ["top.md", "b/README.md", "absent.md", "a/Pay%20Scale.md"]
    written = [f"[x](https://github.com/acme/book/blob/main/{path})" for path in paths]
    assert linked(" ".join(written[:3])) == {}
    assert list(linked(" ".join(written))) == ["top.md", "b/README.md", "a/Pay Scale.md"]


def test_code_images_and_other_places_are_not_links():
    text = (
        "`[a](../top.md)` ![b](../top.md) \\[c](../top.md) [d](https://acme.test/top.md) [e](#here) [f](page.md)\n"
        "[g](../../out.md) [h](logo.png) ![[logo.png]] <!-- [i](../top.md) -->\n```\n[j](../top.md)\n```\n"
    )
    assert linked(text) == {}


@pytest.mark.parametrize("unit", ["[", "[a](", "[[a", "<a ", "[a]["])
def test_a_long_repetitive_page_is_read_to_its_end(unit):
    assert list(linked(unit * 20_000 + "\n\n[top](../top.md)")) == ["top.md"]


def test_utf8_with_a_stray_byte_is_never_stored_garbled():
    with pytest.raises(InvalidInput, match="mixes UTF-8"):
        decode("The café’s menu is naïve about prices. ".encode() * 20 + b"Fu\xdf and more.")
    assert decode("Der „Fuß“ der Tür ist größer.".encode("cp1252"))[0] == "Der „Fuß“ der Tür ist größer."
