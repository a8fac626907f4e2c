"""Synthetic FOCUS bills for an estate, in its own currency unless a row says otherwise."""

import csv
import io
import json

from tests.support.estate import DAY, stamp

_COLUMNS = (
    "BilledCost,EffectiveCost,BillingCurrency,BillingPeriodStart,ChargePeriodStart,ChargePeriodEnd,ChargeCategory,"
    "ProviderName,InvoiceIssuerName,ServiceName,ServiceCategory,SubAccountId,SubAccountName,ResourceId,"
    "CommitmentDiscountStatus,Tags"
)


def charge(cost, day=DAY, *, account="0123", service="Compute", tags=None, **cells):
    return {
        "BilledCost": cost,
        "EffectiveCost": cost,
        "BillingCurrency": "EUR",
        "BillingPeriodStart": stamp(0, f"{day[:7]}-01"),
        "ChargePeriodStart": stamp(0, day),
        "ChargePeriodEnd": stamp(24, day),
        "ChargeCategory": "Usage",
        "ProviderName": "Cloud",
        "InvoiceIssuerName": "Cloud Ltd",
        "ServiceName": service,
        "ServiceCategory": "Compute",
        "SubAccountId": account,
        "Tags": tags and json.dumps(tags),
    } | cells


def deliver(estate, *charges, name="cloud", file="bill.csv", **settings):
    """Writes the file anew, and adds the bill to the settings or changes it there."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS.split(","))
    writer.writeheader()
    writer.writerows(charges)
    estate.put(f"bills/{name}/{file}", text.getvalue())
    bills = estate.settings.setdefault("bills", [])
    if all(one["name"] != name for one in bills):
        bills.append({"name": name, "format": "focus", "files": f"bills/{name}"})
    next(one for one in bills if one["name"] == name).update(settings)
    return estate
