<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\ProductMetadataInterface;
use Magento\Framework\App\State;
use Storehand\Companion\Model\Platform\Reading;

class Application implements ProbeInterface
{
    public function __construct(private readonly ProductMetadataInterface $product, private readonly State $state)
    {
    }

    public function probe(Reading $reading): void
    {
        $reading->product = strtolower($this->product->getName());
        $reading->version = $this->product->getVersion();
        $reading->facts = ['edition' => $this->product->getEdition(), 'mode' => $this->state->getMode()];
    }
}
