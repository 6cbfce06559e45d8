"""Leave each exercise as a question, and gather hints and solutions for the back of the book."""

import copy
from html import escape

from bs4 import Tag

from chalkbook.export.common.page import Page, element


def take_solutions(page: Page, chapter: str) -> Tag:
    """The page's solutions under a heading, each linked with its question; or an empty section."""
    gathered = element("<section></section>")
    for exercise in page.body.select(".exercise:has(> .exercise-solution)"):
        name, title = escape(str(exercise["id"])), exercise.select(".admonition-title")[0]
        answer = element(f'<div class="answer" id="solution-of-{name}"></div>')
        answer.append(heading := element(f'<a class="admonition-title" href="#{name}"></a>'))
        heading.extend(map(copy.copy, title.contents))
        answer.extend(exercise.select(":scope > :is(.exercise-hint, .exercise-solution)"))
        title.append(element(f'<a class="to-solution" href="#solution-of-{name}">Solution</a>'))
        gathered.append(answer)
    if gathered.contents:
        gathered.insert(0, element(f"<h2>{escape(chapter)}</h2>"))
    return gathered
