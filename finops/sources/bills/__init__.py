"""Outside bills: FOCUS deliveries, and the cost APIs of OpenAI and Anthropic."""
