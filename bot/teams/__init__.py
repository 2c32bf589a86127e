"""The Teams front end, and the only place that imports botbuilder.

A turn reads in this order: `endpoint` stores the activity, `intake` lets it in (`gate`) and fetches
its files (`attachments`), `turns` has it answered, and `delivery` sends the card.
"""
