"""A client's copy of what it may see, kept in step by snapshots and patches."""

from dataclasses import dataclass, field

from affray_protocol.edits import edited
from affray_protocol.errors import AffrayError
from affray_protocol.messages import Patch, Snapshot
from affray_protocol.views import Line, View


class OutOfStep(AffrayError):
    """A patch went missing. Connecting again brings a fresh snapshot."""


@dataclass
class Mirror:
    seq: int = -1
    view: View = field(default_factory=dict)
    log: list[Line] = field(default_factory=list)
    more: bool = False  # the server has lines older than the log's first

    def apply(self, frame: Snapshot | Patch) -> None:
        if isinstance(frame, Snapshot):
            self.view, self.log, self.more = dict(frame.view), list(frame.log), frame.more
        elif frame.seq != self.seq + 1:
            raise OutOfStep(f"Patch {frame.seq} cannot follow {self.seq}.")
        else:
            for key in frame.drop:
                self.view.pop(key, None)
            self.view.update(frame.set)
            for key, edits in frame.edit.items():
                if key in self.view:  # else it is of a kind that this client skips
                    self.view[key] = edited(self.view[key], edits)
            self.log.extend(frame.log)
        self.seq = frame.seq
