from annotation.management.serving import ServingCommand
from annotation.services.accounts.access import issue_admin_link
from annotation.services.operations.demo import seed_demo, seed_group
from samr_platform.address import Address
from samr_platform.supervisor import Supervisor


class Command(ServingCommand):
    help = "Serve invented reviews with findings, runs and two studies, in their own workspace."

    def links(self, supervisor: Supervisor, address: Address) -> list[str]:
        self.note("Preparing the demo. A first start compiles the solver.")
        study = seed_demo(wait_until=supervisor.wait_until)
        owner = seed_group(wait_until=supervisor.wait_until)
        return [
            f"Admin link: {address.link(issue_admin_link())}",
            f"Annotator link: {address.link(study.annotator_path)}",
            f"Owner link: {address.link(owner.get_absolute_url())}",
        ]
