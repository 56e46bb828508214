<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Sales\Api\Data\CreditmemoCreationArgumentsInterface;
use Storehand\Companion\Api\Data\Billing\Totals;

/**
 * What an invoice or a credit memo would come to. Nothing is saved, and no gateway is called.
 *
 * @api
 */
interface BillingDryRunInterface
{
    /**
     * Takes what POST /V1/order/:orderId/invoice does.
     *
     * @param int $orderId
     * @param bool $capture
     * @param \Magento\Sales\Api\Data\InvoiceItemCreationInterface[] $items
     * @return \Storehand\Companion\Api\Data\Billing\Totals
     */
    public function invoice(int $orderId, bool $capture = false, array $items = []): Totals;

    /**
     * Takes what POST /V1/order/:orderId/refund does.
     *
     * @param int $orderId
     * @param \Magento\Sales\Api\Data\CreditmemoItemCreationInterface[] $items
     * @param \Magento\Sales\Api\Data\CreditmemoCreationArgumentsInterface|null $arguments
     * @return \Storehand\Companion\Api\Data\Billing\Totals
     */
    public function refundOrder(
        int $orderId,
        array $items = [],
        ?CreditmemoCreationArgumentsInterface $arguments = null
    ): Totals;

    /**
     * Takes what POST /V1/invoice/:invoiceId/refund does.
     *
     * @param int $invoiceId
     * @param \Magento\Sales\Api\Data\CreditmemoItemCreationInterface[] $items
     * @param bool $isOnline
     * @param \Magento\Sales\Api\Data\CreditmemoCreationArgumentsInterface|null $arguments
     * @return \Storehand\Companion\Api\Data\Billing\Totals
     */
    public function refundInvoice(
        int $invoiceId,
        array $items = [],
        bool $isOnline = false,
        ?CreditmemoCreationArgumentsInterface $arguments = null
    ): Totals;
}
