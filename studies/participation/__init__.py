"""The participant's pages: enrolment, steps, forms and event intake."""
