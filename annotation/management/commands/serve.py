from annotation.management.serving import ServingCommand
from annotation.services.accounts.access import admin_has_password, issue_admin_link
from samr_platform.address import Address
from samr_platform.supervisor import Supervisor


class Command(ServingCommand):
    help = "Migrate the workspace, then run the web server and the Celery workers."

    def links(self, supervisor: Supervisor, address: Address) -> list[str]:
        if admin_has_password():
            return []
        return [f"Admin link: {address.link(issue_admin_link())}"]
