<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Identity;

use Magento\Framework\Phrase;

/**
 * For whom the present request is made, and which of its two roles last said no.
 */
class Acting
{
    private ?Account $account = null;
    private ?Phrase $lastRefusal = null;

    public function begin(Account $account): void
    {
        $this->account = $account;
    }

    public function account(): ?Account
    {
        return $this->account;
    }

    public function noteRefusal(Phrase $refusal): void
    {
        $this->lastRefusal = $refusal;
    }

    public function lastRefusal(): ?Phrase
    {
        return $this->lastRefusal;
    }
}
