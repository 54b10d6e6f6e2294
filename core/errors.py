"""Footfall's own errors. Each message names the cause and the way out."""


class FootfallError(Exception):
    """The job cannot be done. Nothing has been changed."""


class SettingError(FootfallError, ValueError):
    """A setting is unknown or has an impossible value."""


class NoLegsError(FootfallError):
    """Detection gives no legs: nothing in the skeleton looks like one, or too much does."""
