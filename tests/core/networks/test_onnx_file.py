import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("onnx")


@pytest.mark.parametrize("part", ["locator", "outliner"])
def test_a_network_gives_the_same_maps_in_opencv_and_when_resumed(part):
    from irisstudio.core.networks.onnx_file import to_onnx
    from irisstudio.core.segment.network.training.architecture import network_of

    torch.manual_seed(0)
    network = network_of(part, None)
    batch = torch.randn(2, *network.input_shape)
    for norm in network.norms.values():
        norm.momentum = 1.0
    network(batch)  # gives the normalisations statistics of their own
    file = to_onnx(network)
    wanted = network(batch[:1])["maps"].detach().numpy()

    loaded = cv2.dnn.readNetFromONNX(file)
    loaded.setInput(batch[:1].numpy())
    assert wanted.std() > 0.1
    assert np.allclose(loaded.forward("maps"), wanted, atol=1e-2)
    assert np.array_equal(network_of(part, file)(batch[:1])["maps"].detach().numpy(), wanted)
