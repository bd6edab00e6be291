from hypothesis import given
from hypothesis import strategies as st

from modeling.text.search_terms import TermWriter, phrases_in, terms_in

TRICKY = st.sampled_from([*"'’`´-\n \"stné́ß寿司ｶﾞй🤮§¶1İ", "don't"])
TEXTS = st.lists(TRICKY | st.characters(codec="utf-8")).map("".join)


@given(st.lists(TEXTS, min_size=1))
def test_the_quick_writer_gives_the_terms_that_a_search_does(texts):
    assert [tuple(line.split()) for line in TermWriter().lines(texts)] == list(map(terms_in, texts))


@given(TEXTS)
def test_no_term_holds_a_sign_of_a_query_language(search):
    letters = "".join(term for phrase in phrases_in(search) for term in phrase)
    assert all(one.isalnum() or not one.isascii() for one in letters)
    assert not {"§", "¶"} & set(letters)
