"""An author's Markdown as HTML. Maths becomes MathML, which browsers draw by themselves."""

import html
import re
from functools import lru_cache
from typing import Any

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

_CODE_OR_MATHS = re.compile(r"(```.*?```|`[^`\n]*`)|\\\((.+?)\\\)|\\\[(.+?)\\\]", re.DOTALL)


def _write(element: Any) -> str:
    """The converter leaves text as it was typed, but writes symbols as character references."""
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in element.items() if name != "href")
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_write, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"


def _maths(text: str, options: dict[str, Any]) -> str:
    try:
        return _write(convert_to_element(text, display="block" if options["display_mode"] else "inline"))
    except Exception:  # it has no common base for its errors
        return f"<code>{html.escape(text)}</code>"


_markdown = MarkdownIt("js-default").use(
    dollarmath_plugin, renderer=_maths, allow_space=False, allow_digits=False, double_inline=True
)


@lru_cache(maxsize=512)
def as_html(text: str, plain: bool = False) -> Markup:
    """`plain` text has a paragraph a line, unless it has blank lines of its own."""
    if plain and "\n\n" not in text.strip():
        text = re.sub(r"(?m)^#", r"\\#", text).replace("\n", "\n\n")
    text = _CODE_OR_MATHS.sub(
        lambda found: found[1] or (f"${found[2].strip()}$" if found[2] else f"\n$${found[3]}$$\n"), text
    )
    return Markup(_markdown.render(text))
