import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.store.search.keys import keys_of_texts
from monitor.store.search.words import searchable_keys, split_words, word_keys


def finds(query, text):
    return set(word_keys(split_words(query))) <= searchable_keys(text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("crash", "It CRASHED twice"),
        ("stopping", "it stops"),
        ("setting", "my settings"),
        ("batteries", "Battery!"),
        ("cafe", "Café"),
        ("STRASSE", "Straße"),
        ("ｗｉｆｉ", "wifi"),
        ("батарея", "БАТАРЕЯ села"),
        ("电池", "我的电池没电了"),
        ("电", "我的电池没电了"),
        ("iphone", "我的iPhone坏了"),
        ("ログイン", "ログインできません"),
        ("배터리", "배터리가 빨리 닳아요"),
        ("แบต", "แบตเตอรี่หมดเร็ว"),
        ("बैटरी", "मेरी बैटरी खराब है"),
        ("بطارية", "بَطَّارِيَّة"),
        ("error", "SSL_ERROR_é"),
        ("🔥", "phone on 🔥"),
    ],
)
def test_a_query_finds_other_spellings_of_its_words(query, text):
    assert split_words(query)
    assert finds(query, text)


@pytest.mark.parametrize(
    ("query", "text"), [("cat", "category"), ("池电", "电池"), ("बेटा", "बैटरी"), ("pass", "pas")]
)
def test_a_query_does_not_find_other_words(query, text):
    assert not finds(query, text)


@given(st.text(), st.text())
def test_any_text_is_found_by_itself_whatever_stands_beside_it(text, other):
    assert finds(text, f"{other} {text}")


AWKWARD = "aZ9 _-=<\n\0’éÉİßｗ电池แ🔥\u0301\u0338\u0345\u093e\xa0\u2026"


@settings(deadline=None)
@given(st.lists(st.text() | st.text(AWKWARD) | st.text("abcING ", min_size=20)))
def test_many_texts_at_once_get_the_keys_that_each_gets_alone(texts):
    alone = [sorted(searchable_keys(text)) for text in texts]
    for _ in ("new", "remembered"):
        assert [sorted(keys.tolist()) for keys in keys_of_texts(texts)] == alone


def test_long_words_that_end_alike_keep_their_own_keys():
    ending = "0123456789abcdef"
    texts = [ending[1:], ending, f"x{ending}", f"y{ending}", f"z{ending[1:]}"]
    for text in texts * 2:
        assert set(keys_of_texts([text])[0].tolist()) == searchable_keys(text)
