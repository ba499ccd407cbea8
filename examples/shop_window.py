"""An application that asks its daemon which item to show, and reports a click on it.

protoc -I proto --python_out=. proto/covey/v1/application.proto
PYTHONPATH=. python3 examples/shop_window.py SOCKET BANDIT HOUR
"""

import sys

import grpc
from covey.v1.application_pb2 import ChooseReply, ChooseRequest, RewardReply, RewardRequest


def main(socket: str, bandit: str, hour: str) -> None:
    with grpc.insecure_channel(f"unix:{socket}") as channel:
        choose = channel.unary_unary(
            "/covey.v1.Bandits/Choose", ChooseRequest.SerializeToString, ChooseReply.FromString
        )
        reward = channel.unary_unary(
            "/covey.v1.Bandits/Reward", RewardRequest.SerializeToString, RewardReply.FromString
        )

        request = ChooseRequest(bandit=bandit)
        request.context["hour"].number = float(hour)
        choice = choose(request, timeout=5).choices[0]
        print("showing item", choice.arm.id)

        # Later, if the customer clicks. With no click there is nothing to report.
        reward(RewardRequest(decision=choice.decision, reward=1), timeout=5)


if __name__ == "__main__":
    main(*sys.argv[1:])
