"""Moves a member's spec to another account without widening its rights, and says which CLI conversations it keeps."""

from golutra_py.agents import catalog
from golutra_py.agents.adapter import Adapter
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.hand_overs import Account
from golutra_py.protocol.models import Approval, MemberSpec, fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.store import Store


def account_of(spec: MemberSpec) -> Account:
    return Account(cli=spec.cli, profile=fold_name(spec.profile))


def adapter_of(spec: MemberSpec) -> type[Adapter]:
    return catalog.adapter_for_stored(spec.cli, spec.definition)


def title_of(spec: MemberSpec) -> str:
    return getattr(adapter_of(spec), "title", spec.cli)


def can_resume(store: Store, account: Account, spec: MemberSpec) -> bool:
    """Say whether a conversation that was had on that account can be resumed, whole, by a member with this spec."""
    if account == account_of(spec):
        return True
    return _shares_home(store, account, account_of(spec)) and adapter_of(spec).resumes_across_accounts


def _shares_home(store: Store, one: Account, other: Account) -> bool:
    profiles = (store.profiles.find(account.profile) for account in (one, other) if account.profile)
    return one == other or (one.cli == other.cli and all(profile and not profile.own_home for profile in profiles))


def spec_like(store: Store, spec: MemberSpec, account: Account) -> MemberSpec:
    """Return the choices that go with an account: the member's own model where it fits there, or else none."""
    if account.cli != spec.cli:
        return MemberSpec(name=spec.name, cli=account.cli, profile=account.profile)
    old, new = (store.profiles.find(name) for name in (spec.profile, account.profile))
    keeps_model = (old.endpoint if old else "") == (new.endpoint if new else "")
    return spec.model_copy(update={"profile": account.profile, "model": spec.model if keeps_model else ""})


def on_account(store: Store, spec: MemberSpec, other: MemberSpec, *, is_confined: bool) -> MemberSpec:
    """Return `spec` with the CLI, profile and model of `other`. Its rights are those that it had, or fewer."""
    moved = spec.model_copy(update=other.model_dump(include={"cli", "definition", "profile", "model", "effort"}))
    if other.cli != spec.cli:
        moved = moved.model_copy(update={"extra_args": [], "replies": other.replies})
    if _shares_home(store, account_of(spec), account_of(moved)):
        return moved
    approval = _matching_approval(spec, moved, is_confined=is_confined)
    if approval not in adapter_of(moved).approval_arguments:
        if approval != "never":
            raise RefusedError(Phrase.NO_SAFE_MODE.code(cli=title_of(moved), name=spec.name))
        approval = "default"
    if approval == spec.approval:
        return moved
    return moved.model_copy(update={"approval": approval, "sandbox": spec.wants_sandbox or spec.sandbox})


def _matching_approval(old: MemberSpec, new: MemberSpec, *, is_confined: bool) -> Approval:
    # What `default` allows is up to the other home's settings, and an argument that is dropped may have been a limit.
    if old.approval == "default" or old.extra_args != new.extra_args:
        return "ask"
    had_own_sandbox, has_own_sandbox = adapter_of(old).sandboxes_itself, adapter_of(new).sandboxes_itself
    if old.approval == "edits" and has_own_sandbox and not had_own_sandbox:
        return "ask"  # there, commands would run unasked
    if old.approval == "never" and had_own_sandbox and not (has_own_sandbox or is_confined):
        return "ask"
    return old.approval
