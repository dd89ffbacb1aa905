"""What tasks ask of an engine, and what a backend has to offer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import numpy as np

Listener = Callable[[str], None]
LIKELIEST = 20  # tokens that a backend ranks on request: the most that vLLM gives by default
Window = list[int]  # the token ids that a tagger reads in one pass


@dataclass(frozen=True)
class Sampling:
    max_tokens: int = 1
    temperature: float = 0.0
    top_k: int = 0  # 0 is off
    top_p: float = 0.0  # 0 is off
    repetition_penalty: float = 1.0
    seed: int | None = None
    stop: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()  # the answer is one of these, told by its first token
    bias: tuple[float, ...] = ()  # added to the logit of each choice
    pattern: str | None = None  # the answer matches this regular expression
    grammar: str | None = None  # or this grammar, in llguidance's Lark


@dataclass(frozen=True)
class Turn:
    """One stretch that the model writes, after text that code writes."""

    sampling: Sampling
    lead: str = ""
    close: str = ""  # put after an answer that was cut off, so that the next turn starts on solid ground


@dataclass(frozen=True)
class Prompt:
    text: str
    turns: tuple[Turn, ...]
    prefix: str = ""  # shared by many prompts and computed once; the system message of a chat
    chat: bool = False
    may_cut: bool = False  # a text that does not fit loses its start; otherwise it gets no answer


@dataclass(frozen=True)
class Answer:
    texts: tuple[str, ...] = ()  # one a turn
    finish_reasons: tuple[str, ...] = ()  # "end" (the model stopped), "stop" (a stop string) or "length"
    prompt_cut: bool = False
    error: str | None = None
    result: Any = None  # what a Dialogue made of its turns


@dataclass(frozen=True)
class Briefing:
    """What stands before the user's text in many chats, and is computed once."""

    instructions: str
    examples: tuple[tuple[str, str], ...] = ()  # earlier messages of the user, each with its reply


@dataclass(frozen=True)
class Request:
    tokens: list[int]
    sampling: Sampling
    allowed: list[int] | None = None
    past: Any = None  # Completion.past of a request whose tokens start these
    keep_past: bool = False
    listener: Listener | None = None
    shared: int | None = None  # how many tokens they have in common, where that is not all of the earlier ones
    rank: bool = False  # give Completion.likeliest


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: list[int]
    finish_reason: str
    computed: int  # prompt tokens that no cache held
    past: Any = None
    likeliest: dict[int, float] | None = None  # first tokens, with their log probabilities


class Rejected(Exception):
    """A backend cannot answer this one request. Others are not affected."""


class Backend(Protocol):
    description: str
    capacity: int  # how many prompts, or batches of windows, are worth having under way

    @property
    def dead(self) -> bool: ...

    def close(self) -> None: ...


class TextBackend(Backend, Protocol):
    tokenizer: Any
    context: int

    async def complete(self, request: Request) -> Completion: ...


class TagBackend(Backend, Protocol):
    batch_tokens: int

    async def tag(self, windows: Sequence[Window]) -> list["np.ndarray | Rejected"]:
        """For each window, a row of logits a token, in float16."""
