"""The pages of the Report tab, at /admin/workspace/<pk>/report/."""

from django.urls import path

from evaluation.admin import coding, report, sample_size

CODING, SETTLING = {"settling": False}, {"settling": True}

urlpatterns = [
    path("", report.report, name="report"),
    path("analyse/", report.analyse, name="analyse"),
    path("<int:number>/again/", report.again, name="analyse_again"),
    path("<int:number>/export/", report.export, name="export_data"),
    path("<int:number>/files/<path:name>", report.file, name="report_file"),
    path("sample-size/", sample_size.sample_size, name="sample_size"),
    path("codebook/", coding.codebook, name="codebook"),
    path("code/", coding.next_answer, CODING, "code_next"),
    path("code/<int:number>/", coding.code, CODING, "code"),
    path("agreement/", coding.agreement, name="agreement"),
    path("settle/", coding.next_answer, SETTLING, "settle_next"),
    path("settle/<int:number>/", coding.code, SETTLING, "settle"),
]
