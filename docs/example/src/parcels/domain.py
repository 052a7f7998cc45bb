def is_late(days_in_transit: int, promised_days: int) -> bool:
    return days_in_transit > promised_days
