"""What can be wrong with the database, and the errors that show it."""

from enum import Enum

import asyncpg

from fairhall._internal.refusals import Overloaded


class Fault(Enum):
    """A refusal's code, and its sentence."""

    AWAY = "database-away", "The database is not answering."
    READ_ONLY = "database-read-only", "The database is read-only: it is a standby, or it has been set so."
    FULL = "database-full", "The database's disk is full."
    NO_STANDBY = "no-standby", "The database is waiting for a standby to confirm its commits."

    def __init__(self, code: str, sentence: str) -> None:
        self.code, self.sentence = code, sentence


class DatabaseFault(ConnectionError):
    def __init__(self, fault: Fault, causes: str = "") -> None:
        super().__init__(causes or fault.sentence)
        self.fault = fault


class Unusable(DatabaseFault):
    """Only a person can mend it. To a running node it is an outage, but a command that is starting does not wait."""

    def __init__(self, code: str, sentence: str) -> None:
        super().__init__(Fault.AWAY, sentence)
        self.code = code


OUTAGES = (
    OSError,
    Overloaded,
    asyncpg.InternalClientError,
    asyncpg.InterfaceError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.DeadlockDetectedError,
    asyncpg.SerializationError,
    asyncpg.ReadOnlySQLTransactionError,
)
"""What is raised when the database is away, unwell or gives up. The work may or may not have been committed."""

ENDED_BY_REPLAY = (
    "The standby ended it, as it does when a read holds up its replay. Set hot_standby_feedback = on there, "
    "and max_standby_streaming_delay to longer than the work takes."
)


def timed_out(error: BaseException) -> bool:
    return isinstance(error, asyncpg.QueryCanceledError)


def fault_of(error: BaseException) -> Fault:
    match error:
        case DatabaseFault():
            return error.fault
        case asyncpg.ReadOnlySQLTransactionError():
            return Fault.READ_ONLY
        case asyncpg.DiskFullError():
            return Fault.FULL
    return Fault.AWAY


def first_cause(error: BaseException) -> BaseException:
    """A rollback on a connection that has been ended raises an error of its own, which hides the first."""
    while isinstance(error, asyncpg.InterfaceError) and error.__context__:
        error = error.__context__
    return error


def explain(error: BaseException) -> str:
    """The cause of a command's failure, as a sentence for its operator."""
    error = first_cause(error)
    # Fairhall's snapshots only read, so nothing but a standby's replay can fail to serialise them.
    if any(isinstance(one, asyncpg.SerializationError) for one in (error, error.__cause__)):
        return ENDED_BY_REPLAY
    return f"{getattr(error, 'strerror', None) or error}".partition("\n")[0].rstrip(".") + "."
