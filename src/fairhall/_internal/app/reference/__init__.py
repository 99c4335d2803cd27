"""The API's description of itself: the OpenAPI document, and a page that shows it with no script."""
