"""Figures as the contents of PDF, SVG and PNG files. Chrome draws them."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import plotly.graph_objects as go

from sjade._support.text import reason_of

SCREEN_WIDTH = 1000
PNG_SCALE = 3.2  # 307 dots an inch
OPENINGS = {"pdf": b"%PDF", "svg": b"<svg", "png": b"\x89PNG"}
NO_CHROME = (
    "PDF, SVG and PNG need Chrome or Chromium, and none was found. Install one, or run "
    "plotly_get_chrome in a terminal."
)


def images_of(wanted: Sequence[tuple[go.Figure, str]]) -> list[bytes | str]:
    """For each figure and ending: the file's contents, or the reason why it could not be drawn."""
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
        return thread.submit(asyncio.run, _draw(wanted)).result()


async def _draw(wanted: Sequence[tuple[go.Figure, str]]) -> list[bytes | str]:
    from kaleido import Kaleido
    from kaleido.errors import ChromeNotFoundError

    images: list[bytes | str] = []
    try:
        async with Kaleido(mathjax=False) as browser:
            for figure, ending in wanted:
                size = {
                    "width": figure.layout.width or SCREEN_WIDTH,
                    "height": figure.layout.height,
                }
                options = size | {"format": ending, "scale": PNG_SCALE if ending == "png" else 1}
                try:
                    image = await browser.calc_fig(figure, opts=options)
                except Exception as error:
                    images.append(reason_of(error))
                    continue
                images.append(
                    image if image and image.startswith(OPENINGS[ending]) else "Chrome drew nothing"
                )
    except ChromeNotFoundError:
        raise OSError(NO_CHROME) from None
    except Exception as error:
        raise OSError(f"Chrome could not be run ({reason_of(error)}). {NO_CHROME}") from error
    return images
