"""Text to terms. Each Chinese character is a term, so no language needs to be chosen for it."""

import re
import unicodedata
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

DEFAULT_LANGUAGE = "english"
UNSTEMMED = "none"
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
TOKEN = rf"[{UNSPACED}]|[\p{{L}}\p{{N}}--{UNSPACED}][\p{{L}}\p{{N}}\p{{M}}--{UNSPACED}]*"
CHARACTER_RUN = re.compile(
    "[\u3005\u3007\u3041-\u30fa\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]+"
)
# Tantivy has stemmers for these, and no stop words.
WITHOUT_STOP_WORDS = (UNSTEMMED, "greek", "romanian", "turkish")


@cache
def analyser(language: str, *, stop_words: bool = True) -> TextAnalyzer:
    """The index keeps stop words, for phrases. A query's loose words go without them."""
    builder = TextAnalyzerBuilder(Tokenizer.regex(TOKEN))
    builder = builder.filter(Filter.remove_long(100)).filter(Filter.lowercase())
    if not stop_words and language not in WITHOUT_STOP_WORDS:
        builder = builder.filter(Filter.stopword(language))
    steps = [Filter.ascii_fold(), Filter.stemmer(language)] if language != UNSTEMMED else []
    # English writers drop accents at will. Other languages' stemmers need to see them.
    for step in (steps if language == DEFAULT_LANGUAGE else steps[::-1]) or [Filter.ascii_fold()]:
        builder = builder.filter(step)
    return builder.build()


def composed(text: str) -> str:
    """One spelling for accented letters, and no half of a surrogate pair, which tantivy refuses."""
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())
