"""Names one workspace's definitions, so that they can stand beside others."""

from dataclasses import dataclass

import dagster as dg


@dataclass(frozen=True)
class Names:
    prefix: str = ""
    """It is empty where finops has the code location to itself."""

    def of(self, name: str) -> str:
        """Returns the name of a job, op, group, schedule, sensor or resource."""
        return f"{self.prefix}_{name}" if self.prefix else name

    def key(self, asset: str) -> dg.AssetKey:
        """An asset's name may have parts, as `custom/shares` does."""
        return dg.AssetKey.from_user_string(f"{self.prefix}/{asset}" if self.prefix else asset)

    def keys(self, assets: list[str]) -> list[dg.AssetKey]:
        return [self.key(asset) for asset in assets]

    def asset(self, key: dg.AssetKey) -> str | None:
        """Returns the name behind a key, or None if the key lacks the prefix."""
        if not self.prefix:
            return key.to_user_string()
        return "/".join(key.path[1:]) if key.path[0] == self.prefix else None

    @property
    def resource(self) -> str:
        return self.of("workspace")
