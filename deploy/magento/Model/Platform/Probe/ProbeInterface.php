<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Storehand\Companion\Model\Platform\Reading;

/**
 * Looks at one thing that Magento stands on. Addresses come only from Magento's own configuration.
 */
interface ProbeInterface
{
    public const SECONDS = 2;

    /** It fills the reading as it goes, so that what it learnt before a failure is kept. */
    public function probe(Reading $reading): void;
}
